"""Which version a run goes to."""

import numpy as np
import pytest

from tests.helpers import by_id, refused


@pytest.fixture
def record(tracker):
    def run(params=None, options=None, **predicted):
        return tracker.record("d", by_id("predicted", **predicted), model="m", params=params, **options or {})

    return run


def test_interleaved_folds_find_their_settings(record, tracker):
    for fold in "abc":
        labels = [record({"alpha": alpha, "depth": 3}, **{fold: alpha}).label for alpha in (1, 2)]
        assert labels == ["m@1", "m@2"]
    assert record({"depth": "3.0", "alpha": 1e0}, d=1).label == "m@1"
    assert record(e=1).label == "m@2"
    assert not tracker.verify()


def test_a_new_version_says_why(record):
    record({"alpha": 1, "depth": 3}, a=1)
    assert (
        "m@1 has other params (alpha=1, where this run has alpha=2)" in record({"alpha": 2, "depth": 3}, a=1).notes[0]
    )
    assert "(depth=3, where this run has no depth)" in record({"alpha": 2}, b=1).notes[0]
    assert "m@4, as it adds nothing to m@1, and m@3 has" in record({"alpha": 1, "depth": 3}, a=1).notes[0]
    assert record({"alpha": 1, "depth": 3}, a=1).outcome == "unchanged"
    assert "m@5, as m@3 has other values for 1 prediction" in record({"alpha": 2}, b=2, c=1).notes[0]


def test_seeds_that_round_to_one_float_are_told_apart(record):
    seeds = [2**63 + 1, 2**63 + 2]
    assert [record({"seed": seed}, **{fold: 1}).version for fold in "ab" for seed in seeds] == ["1", "2", "1", "2"]


def test_params_hold_no_address_and_no_order_of_a_set(record, tracker):
    kept = []
    for fold in "ab":
        kept.append({"loss": lambda: 0, "random": np.random.RandomState(0), "kernels": [object()], "use": {"y", "x"}})
        assert record(kept[-1], **{fold: 1}).version == "1"
    params = tracker.show("d", "m").params
    assert (params["kernels"], params["use"], "0x" in str(params)) == ("[<object object>]", "{'x', 'y'}", False)


def test_replace_changes_the_params_that_it_names(record, tracker):
    record({"alpha": 1, "depth": 3, "limit": None}, a=1)
    assert record({"alpha": 1}, {"version": 1}, b=1).outcome == "extended"
    with refused("depth=3", "--replace"):
        record(["depth="], {"version": 1}, a=1)
    for outcome in ("replaced", "unchanged"):
        assert record(["seed=7", "depth="], {"version": 1, "replace": True}, a=1).outcome == outcome
    assert tracker.show("d", "m").params == {"alpha": "1", "limit": "None", "seed": "7"}
    record({"other": 1}, a=1)
    assert record({"alpha": 1, "limit": None, "seed": 7}, c=1).version == "1"
    assert not tracker.verify()


@pytest.mark.parametrize(("changed", "version"), [(None, "1"), (0, "2"), (-1, "2")])
def test_a_large_run_is_compared_to_its_end(local, monkeypatch, changed, version):
    monkeypatch.setattr("gof_tracker.ingest.runs.joining._GLANCE", 2)
    values = np.zeros(300)
    local.record("d", values, model="m")
    if changed is not None:
        values[changed] = 1
    assert local.record("d", values, model="m").version == version
