"""A replay that sets the past aside finds what one finds that keeps every sample at hand."""

import random
from collections import Counter

import pandas as pd
import pytest

from gof_tracker.standings.replay import settling
from gof_tracker.standings.replay.split_group import SplitGroup
from tests import naive

DAYS = pd.date_range("2024-01-20", periods=44)
QUESTIONS = [
    {"metric": "mae"},
    {"metric": "kge_2009", "min_coverage": 0.5},
    {"metric": "smape_pct", "across": "site"},
    {"per": "model"},
    {"per": "model", "by": "month"},
    {"by": "site", "transform": "ln"},
    {"across": "site", "summary": "mean", "baseline": "p@1"},
    {"pairwise": True, "per": "model"},
    {"common": True, "since": "2024-01-25"},
]
OF_FORECASTS = [{"metric": "wis"}, {"metric": "within_80", "by": "lead"}, {"lead": 2, "per": "model"}]


class DailyJob:
    """With missed runs, retrains, late and corrected samples, backtests and archives."""

    def __init__(self, tracker, chance, kind):
        self.tracker, self.chance, self.kind = tracker, chance, kind
        self.versions, self.waiting = dict.fromkeys("pqr", 1), []

    def keys(self, days):
        rows = [(site, day) for day in days for site in "abc" if self.chance.random() < 0.9] or [("a", days[0])]
        frame = pd.DataFrame(rows, columns=["site", "time"])
        return frame.assign(id=frame["site"] + frame["time"].dt.strftime("%j")) if self.kind == "ids" else frame

    def samples(self, days, at):
        frame = self.keys(days)
        frame["observed"] = [naive.some_value(self.chance) for _ in frame.index]
        options = {"match": "linear", "tolerance": "2d"} if self.kind == "linear" else {}
        options = options if self.kind in ("ids", "linear") else {"match": "exact"}
        self.tracker.add_samples("d", frame, replace=True, at=at, **options)

    def run(self, model, days, at, **options):
        frame = self.keys(days)
        if self.kind == "leads":
            frame = pd.concat([frame.assign(lead=lead) for lead in (1, 2)]).sample(frac=0.9, random_state=at.day)
        frame["predicted"] = [self.chance.randint(0, 9) for _ in frame.index]
        if self.kind == "leads":
            frame = frame.assign(**{"q0.1": frame["predicted"] - 3, "q0.9": frame["predicted"] + 3})
        self.tracker.record("d", frame, model=model, version=self.versions[model], replace=True, at=at, **options)

    def day(self, number):
        chance, day, times = self.chance, DAYS[number], iter(pd.date_range(DAYS[number], periods=9, freq="h"))
        self.waiting.append(day)
        if not number or chance.random() < 0.8:
            self.samples(self.waiting, next(times))
            self.waiting = []
        for model in "pqr":
            if not number or chance.random() < 0.93:
                self.run(model, [day], next(times))
        surprise = chance.random()
        if surprise < 0.05:
            self.samples([chance.choice(DAYS[: number + 1])], next(times))
        elif surprise < 0.1:
            self.run("q", [day], next(times), trained_until=chance.choice(DAYS[:9]))
        elif surprise < 0.2:
            self.versions["r"] += 1
            self.run("r", DAYS[chance.choice([0, number]) : number + 1], next(times))
        elif surprise < 0.3:
            chance.choice([self.tracker.archive, self.tracker.restore])("d", "q@1", at=next(times))
        elif surprise < 0.33:
            self.tracker.configure("d", min_coverage=chance.choice([0.5, 0.9]), at=next(times))


def answers(tracker, questions):
    rows = [tracker.timeline("d", **options) for options in questions] + [tracker.history("d", per="model")]
    return [[row.to_dict() for row in each] for each in rows]


@pytest.mark.parametrize("kind", ["exact", "linear", "ids", "leads"])
def test_settled_blocks_change_no_answer(local, monkeypatch, kind):
    job = DailyJob(local, random.Random(kind), kind)
    for number in range(len(DAYS)):
        job.day(number)
    questions = QUESTIONS + (OF_FORECASTS if kind == "leads" else [])
    expected, calls = answers(local, questions), Counter()

    monkeypatch.setattr(settling, "LEAST_ROWS", 5)
    monkeypatch.setattr(settling, "WRITES_AHEAD", 3)
    size = SplitGroup.size
    monkeypatch.setattr(SplitGroup, "size", lambda self, part: calls.update(["size"]) or size(self, part))
    for found, rows in zip(answers(local, questions), expected, strict=True):
        assert len(found) == len(rows)
        for row, expected_row in zip(found, rows, strict=True):
            floats = {name: pytest.approx(value) for name, value in expected_row.items() if isinstance(value, float)}
            assert row == expected_row | floats
    assert calls["size"] > 500
    assert not local.verify()
