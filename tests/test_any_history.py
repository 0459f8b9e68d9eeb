"""After any sequence of writes, every way of asking agrees with a naive model, now and as of then."""

import itertools
import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests import naive

START = datetime(2020, 1, 1, tzinfo=UTC)
STEP = 8 * 3600
KEYS = [(site, step * STEP) for site in "ab" for step in range(6)]
RANDOMS = st.integers(0, 10**6).map(random.Random)


def frame(values, role):
    return {
        "site": [site for site, _ in values],
        "time": [START + timedelta(seconds=time) for _, time in values],
        role: list(values.values()),
    }


def ranked(rows):
    return [
        (f"{row['model']}@{row['version']}", row["rank"], row["n"], pytest.approx(row["rmse"]))
        for row in rows
        if row["rank"]
    ]


class History(RuleBasedStateMachine):
    def __init__(self, tracker, name):
        super().__init__()
        self.tracker, self.name = tracker, name
        self.samples, self.predictions, self.archived = {}, {}, set()
        self.settings = {"match": "exact", "tolerance": 0, "censored": "exclude", "min_coverage": 0.8}
        self.past, self.models = [], itertools.count()

    @property
    def now(self):
        return START + timedelta(days=len(self.past))

    def errors(self):
        errors = {}
        for version, predictions in self.predictions.items():
            if version not in self.archived:
                errors[version] = {}
                for key, (value, censored) in self.samples.items():
                    predicted = naive.prediction_for(
                        key, predictions, self.settings["match"], self.settings["tolerance"]
                    )
                    if predicted is not None and not (censored and self.settings["censored"] == "exclude"):
                        errors[version][key] = predicted - (value / 2 if censored else value)
        return errors

    @initialize(chance=RANDOMS)
    def first_samples(self, chance):
        self.samples = {key: (chance.randint(1, 9), False) for key in chance.sample(KEYS, 9)}
        self.tracker.add_samples(self.name, frame({key: value for key, (value, _) in self.samples.items()}, "observed"))

    @rule(chance=RANDOMS)
    def change_samples(self, chance):
        keys = chance.sample(KEYS, chance.randint(1, 3))
        news = {
            key: chance.choice([None, (chance.randint(1, 9), True), *[(chance.randint(1, 9), False)] * 4])
            for key in keys
        }
        cells = {key: new and f"{'<' * new[1]}{new[0]}" for key, new in news.items()}
        self.tracker.add_samples(self.name, frame(cells, "observed"), replace=True, at=self.now)
        self.samples = {key: sample for key, sample in (self.samples | news).items() if sample}

    @rule(chance=RANDOMS)
    def new_version(self, chance):
        spread = chance.choice([0, 1, 1, 2, 4])
        keys = chance.sample(KEYS, chance.choice([3, 9, 10, 11, 11, 12]))
        values = {key: self.samples.get(key, [5])[0] + chance.randint(-spread, spread) for key in keys}
        run = self.tracker.record(self.name, frame(values, "predicted"), model=f"m{next(self.models)}", at=self.now)
        self.predictions[run.label] = values

    @rule(chance=RANDOMS)
    def another_new_version(self, chance):
        self.new_version(chance)

    @precondition(lambda self: self.predictions)
    @rule(chance=RANDOMS)
    def change_predictions(self, chance):
        version = chance.choice(list(self.predictions))
        gaps = [key for key in KEYS if key not in self.predictions[version]]
        keys = [chance.choice(gaps)] if gaps and chance.random() < 0.6 else chance.sample(KEYS, 2)
        news = {key: chance.choice([None, *range(1, 9)]) for key in keys}
        self.tracker.record(
            self.name, frame(news, "predicted"), model=version[:-2], version=1, replace=True, at=self.now
        )
        self.predictions[version] = {
            key: value for key, value in (self.predictions[version] | news).items() if value is not None
        }

    @rule(chance=RANDOMS)
    def configure(self, chance):
        match = chance.choice(["exact", "exact", "nearest", "linear", "daily"])
        given = {
            "match": match,
            "censored": chance.choice(["exclude", "half"]),
            "min_coverage": chance.choice([0.5, 0.8, 1]),
        }
        tolerance = timedelta(seconds=STEP) if match in ("nearest", "linear") else None
        self.tracker.configure(self.name, tolerance=tolerance, at=self.now, **given)
        self.settings = given | {"tolerance": STEP}

    @precondition(lambda self: self.predictions)
    @rule(chance=RANDOMS)
    def archive_or_restore(self, chance):
        version = chance.choice(list(self.predictions))
        (self.tracker.restore if version in self.archived else self.tracker.archive)(self.name, version, at=self.now)
        self.archived ^= {version}

    @precondition(lambda self: len(self.predictions) > 2)
    @rule(chance=RANDOMS)
    def delete(self, chance):
        version = chance.choice(list(self.predictions))
        self.tracker.delete(self.name, version, yes=True)
        del self.predictions[version]
        self.past = [
            (at, {v: e for v, e in errors.items() if v != version}, least, None) for at, errors, least, _ in self.past
        ]

    @invariant()
    def the_command_and_the_views_agree_with_the_model(self):
        errors, least = self.errors(), self.settings["min_coverage"]
        board = self.tracker.leaderboard(self.name)
        rows = [dict(zip(board.names, row, strict=True)) for row in board.tuples()]
        assert ranked(rows) == naive.ranking(errors, least)
        assert {row.label for row in board} == errors.keys()
        view = self.tracker.sql(f"SELECT * FROM leaderboard WHERE dataset = '{self.name}' ORDER BY rank, recorded_at")
        assert list(view) == [row for row in rows if row["rank"]]
        found = {version: {} for version in self.predictions}
        for row in self.tracker.sql(f"SELECT * FROM pairs WHERE dataset = '{self.name}'"):
            found[f"{row['model']}@1"][row["site"], (row["time"] - START).total_seconds()] = pytest.approx(row["error"])
        assert errors == {version: found[version] for version in errors}
        self.past.append((self.now, errors, least, board))

    def teardown(self):
        if not self.past:
            return
        for at, errors, least, board in self.past:
            then = self.tracker.leaderboard(self.name, as_of=at)
            assert ranked(row.to_dict() for row in then) == naive.ranking(errors, least)
            assert board is None or then == board
        self.timeline_equals_the_changes(lambda errors: errors)
        if any(site == "a" for site, _ in self.samples):
            self.timeline_equals_the_changes(
                lambda errors: {key: e for key, e in errors.items() if key[0] == "a"}, site="a"
            )
        assert not self.tracker.verify()
        self.tracker.delete(self.name, all=True, yes=True)

    def timeline_equals_the_changes(self, select, **selection):
        changes, winner = [], None
        for at, errors, least, _ in self.past:
            order = naive.ranking({version: select(each) for version, each in errors.items()}, least)
            leader, _, _, rmse = order[0] if order else [None] * 4
            if leader != winner:
                changes.append((at, leader, rmse))
                winner = leader
        leads = self.tracker.timeline(self.name, **selection)
        assert [(lead.since, lead.model and f"{lead.model}@1", pytest.approx(lead.rmse)) for lead in leads] == changes


def test_any_history(tracker):
    names = (f"d{n}" for n in itertools.count())
    run_state_machine_as_test(
        lambda: History(tracker, next(names)), settings=settings(max_examples=30, stateful_step_count=25)
    )
