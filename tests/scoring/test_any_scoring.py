"""Random combinations of the scoring options give what plain pandas gives, in every question."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests import naive_scoring as naive

VERSIONS = ["a", "b", "c"]


def study(seed):
    """Sites of unequal size over a new year, with gaps, dry days, negative predictions and a stuck gauge."""
    chance = np.random.default_rng(seed)
    times = pd.date_range("2020-12-10", periods=45, freq="31h")
    frame = pd.DataFrame([(site, time) for site in "pqrs" for time in times], columns=["site", "time"])
    frame = frame.sample(frac=0.8, random_state=seed).reset_index(drop=True)
    n, size = len(frame), frame["site"].map({"p": 1, "q": 3, "r": 30, "s": 2})
    frame["observed"] = (size * chance.lognormal(1, 1, n) * (chance.random(n) > 0.05)).where(frame["site"] != "s", 4.0)
    frame["split"], frame["w"] = chance.choice(["val", "test"], n), chance.integers(1, 5, n) / 2
    for name, gaps in zip(VERSIONS, (0, 0.1, 0.3), strict=True):
        frame[name] = (frame["observed"] + size * chance.normal(0.3, 0.8, n)).where(chance.random(n) >= gaps)
    frame.loc[frame["site"] == "q", "b"] = 8.0
    return frame


def some_options(chance):
    def maybe(share, **choices):
        return {name: chance.choice(values) for name, values in choices.items()} if chance.random() < share else {}

    options = {"metric": chance.choice(list(naive.METRICS))}
    options |= maybe(0.5, transform=["log10", "ln", "log1p", "sqrt"]) | maybe(0.4, average=["day", "week", "month"])
    options |= maybe(0.6, across=[["site"], ["site"], ["month"], ["site", "split"]], summary=["median", "mean"])
    options |= maybe(0.4, by=[["year"], ["quarter"], ["site"], ["split", "year"]]) | maybe(0.3, where=["split=test"])
    options |= maybe(0.4, weight=["w"]) if options["metric"] != "median_ae" else {}
    if set(options.get("by", [])) & set(options.get("across", [])):
        del options["by"]
    if options["metric"] not in ("nse", "r"):
        options |= maybe(0.4, baseline=["a"]) | maybe(0.3, pairwise=[True])
    return options if options.get("pairwise") else options | {"common": True}


def groups(frame, options):
    frame = frame[frame["split"] == "test"] if "where" in options else frame
    return {name or None: group for name, group in frame.groupby(naive.labels(frame, options.get("by", [])))}


def assert_close(row, expected, context):
    found, wanted = (
        np.array(values, float) for values in ([getattr(row, name) for name in expected], [*expected.values()])
    )
    assert found == pytest.approx(wanted, rel=1e-7, abs=1e-9, nan_ok=True), (context, list(expected))


def test_any_options(tracker):
    met = Counter()
    for seed in [2] if "postgresql" in repr(tracker) else [0, 1]:
        frame, chance, dataset = study(seed), random.Random(seed), f"d{seed}"
        tracker.record_many(dataset, frame, predicted=VERSIONS, keep=["split", "w"])
        for _ in range(10):
            options = some_options(chance)
            met.update(options.keys())
            check_rankings(tracker, dataset, frame, options)
            check_versions(tracker, dataset, frame, options)
    assert len(met) == 11, met


def check_rankings(tracker, dataset, frame, options):
    board, timeline = tracker.leaderboard(dataset, **options), tracker.timeline(dataset, **options)
    for name, group in groups(frame, options).items():
        expected = naive.leaderboard(group, VERSIONS, options)
        ranked = [row for row in board if row.group == name and row.rank]
        assert {row.model for row in ranked} == expected.keys(), (options, name)
        for row, in_order in zip(ranked, expected.values(), strict=True):
            assert_close(row, expected[row.model], (options, name))
            key = "relative" if options.get("pairwise") else options["metric"]
            assert abs(getattr(row, key)) == pytest.approx(abs(in_order[key]), abs=1e-9)
        for entry in (entry for entry in timeline if entry.group == name):
            assert (entry.model, entry.rmse) == (ranked[0].model, pytest.approx(ranked[0].rmse))


def check_versions(tracker, dataset, frame, options):
    options = {name: value for name, value in options.items() if name not in ("common", "pairwise", "baseline")}
    metric, by = options["metric"], options.get("by")
    shown = tracker.show(dataset, "c", **options)
    checks = [row for row in tracker.check(dataset, "c", against="a@1", **options) if row.metric == metric]
    for (name, group), detail, row in zip(
        groups(frame, options).items(), shown if by else [shown], checks, strict=True
    ):
        own = group.loc[naive.usable(group, "c", options)]
        assert detail.group == name
        assert_close(detail, {metric: naive.score(own, "c", options, metric)}, options)
        both = own.loc[own.index.intersection(naive.usable(group, "a", options))]
        assert_close(row, {"value": naive.score(both, "c", options, metric)}, options)
        if not by and (metric in ("rmse", "mae", "nse") or "across" in options):
            expected = {"score_a": row.value, "score_b": naive.score(both, "a", options, metric)}
            assert_close(tracker.compare(dataset, "c", "a", **options), expected, options)
