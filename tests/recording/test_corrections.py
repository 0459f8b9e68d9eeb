"""A large version's snapshot is corrected from its sums, unless that would lose digits."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gof_tracker import score
from gof_tracker.evaluation.ranking import snapshot
from gof_tracker.evaluation.statistics.moments import moments_of, without
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.ingest.snapshots import site_sums
from gof_tracker.storage.columns import chunks

values = st.sampled_from([0.0, 1.0, 1.5, -3.0, 0.1, 1e3, 1e9, 1e9 + 1, -1e-6]) | st.integers(-9, 9).map(float)


@given(st.lists(st.tuples(values, values), min_size=2, max_size=30), st.integers(1, 3))
def test_sums_without_some_pairs_are_those_of_the_others(pairs, n_gone):
    observed, predicted = np.array(pairs).T
    others = moments_of(observed[n_gone:], predicted[n_gone:])
    gone = moments_of(observed[:n_gone], predicted[:n_gone])
    if others.n and (rest := without(moments_of(observed, predicted), gone, others.max_error)):
        found, expected = GroupedPairs.summed([rest, others]).statistics()
        for name in ("n", "rmse", "mae", "max_error", "mare_pct", "nse", "rsr", "sign_p"):
            assert found[name] == expected[name] or math.isclose(
                found[name], expected[name], rel_tol=1e-12, abs_tol=1e-12
            )


@pytest.fixture
def sites(tracker, monkeypatch):
    """Each of 20 sites has a chunk of its own."""
    monkeypatch.setattr(snapshot, "LEAST_TO_CORRECT", 100)
    monkeypatch.setattr(site_sums, "LEAST_PAIRS", 100)
    monkeypatch.setattr(chunks, "_FULL", 50)
    random = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([range(20), pd.date_range("2020", periods=50)], names=["site", "time"])
    frame = keys.to_frame(index=False).assign(observed=random.lognormal(3, 0.5, 1000))
    frame["predicted"] = frame["observed"] + random.normal(size=1000)
    tracker.record("d", frame, model="m")
    return frame


def chunks_read_by_correction(tracker, monkeypatch, frame, changes):
    frame.loc[list(changes), "observed"] = list(changes.values())
    read, checked = [], chunks.Chunks._checked
    with monkeypatch.context() as patch:
        patch.setattr(chunks.Chunks, "_checked", lambda self, chunk: read.append(self.owner) or checked(self, chunk))
        tracker.add_samples("d", frame.loc[list(changes), ["site", "time", "observed"]], replace=True)
    found, expected = tracker.best("d"), score(frame)
    for name in STORED:
        assert getattr(found, name) == pytest.approx(getattr(expected, name), rel=1e-12), name
    assert not tracker.verify()
    return read.count("version_id")


def test_a_correction_reads_only_the_predictions_near_it(tracker, monkeypatch, sites):
    typo, mended = {510: 120}, {510: 21}
    for changes in ({510: 21.5}, {3: 0, 7: 19}, typo, mended, typo, mended, {510: 1e7}):
        assert chunks_read_by_correction(tracker, monkeypatch, sites, changes) <= 2


def test_where_the_sums_will_not_do_it_reads_them_all(tracker, monkeypatch, sites):
    chunks_read_by_correction(tracker, monkeypatch, sites, {510: 1e12})
    assert chunks_read_by_correction(tracker, monkeypatch, sites, {510: 20}) >= 20
    assert chunks_read_by_correction(tracker, monkeypatch, sites, {4: np.nan}) >= 20
    worst = (sites["observed"] - sites["predicted"]).abs().nlargest(18).index
    reads = [chunks_read_by_correction(tracker, monkeypatch, sites, {row: sites["predicted"][row]}) for row in worst]
    assert sum(n >= 20 for n in reads) == 1
