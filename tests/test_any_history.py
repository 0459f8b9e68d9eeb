"""After any seeded sequence of writes, every way of asking agrees with a naive model, now and as of then."""

import itertools
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pytest

from gof_tracker.common.words import label_of
from tests import naive

FIRST_WRITE = datetime(2021, 1, 1, tzinfo=UTC)
ZONES = ["Asia/Tokyo", "America/Phoenix", "UTC"]


class Moment(NamedTuple):
    at: datetime
    errors: dict
    observed: dict
    min_coverage: float
    board: object

    def ranking(self, per="version", site=None):
        errors = {
            version: {k: e for k, e in own.items() if site in (None, k[0])} for version, own in self.errors.items()
        }
        return naive.ranking(naive.per_model(errors) if per == "model" else errors, self.observed, self.min_coverage)


def ranked(rows):
    return [(row.label, row.rank, row.n, pytest.approx(row.rmse)) for row in rows if row.rank]


class History:
    def __init__(self, tracker, name, met):
        self.tracker, self.name, self.met = tracker, name, met
        self.samples, self.predictions, self.archived = {}, {}, set()
        self.settings = {"match": "exact", "censored": "exclude", "min_coverage": 0.8}
        self.past, self.numbers = [], itertools.count(1)

    @property
    def now(self):
        return FIRST_WRITE + timedelta(days=len(self.past))

    def frame(self, values, role):
        times = [naive.reading(seconds) for _, seconds in values]
        if self.times == "bare dates":
            times = [f"{time:%Y-%m-%d}" for time in times]
        elif self.times == "instants":
            times = [time.replace(tzinfo=ZoneInfo(self.zone)).astimezone(UTC) for time in times]
        return {"site": [site for site, _ in values], "time": times, role: list(values.values())}

    def observed(self):
        counted = {
            key: each for key, each in self.samples.items() if not each[1] or self.settings["censored"] == "half"
        }
        return {key: value / 2 if censored else value for key, (value, censored) in counted.items()}

    def errors(self):
        errors, observed = {}, self.observed()
        for version, predictions in self.predictions.items():
            if version not in self.archived:
                found = {
                    key: naive.prediction_for(key, predictions, self.settings["match"], self.step) for key in observed
                }
                errors[version] = {key: value - observed[key] for key, value in found.items() if value is not None}
        return errors

    def first_samples(self, chance):
        self.times = chance.choice(["bare dates", "clock readings", "instants"])
        self.zone = chance.choice(ZONES if self.times == "instants" else [*ZONES[:2], None, None])
        self.step = naive.DAY if self.times == "bare dates" else 8 * 3600
        self.keys = [(site, n * self.step) for n in range(chance.choice([8, 8, 55])) for site in "ab"]
        self.keys.sort()
        self.samples = {key: (naive.some_value(chance), False) for key in chance.sample(self.keys, len(self.keys) - 3)}
        values = {key: value for key, (value, _) in self.samples.items()}
        self.tracker.add_samples(self.name, self.frame(values, "observed"), tz=self.zone)
        self.met.update([self.times, "zone" if self.zone else "no zone"])

    def change_samples(self, chance):
        gaps = [key for key in self.keys if key not in self.samples]
        keys = gaps[:1] if gaps and chance.random() < 0.5 else chance.sample(self.keys, chance.randint(1, 3))
        news = {key: chance.choice([None, (5, True), *[(naive.some_value(chance), False)] * 4]) for key in keys}
        cells = {key: new and f"{'<' * new[1]}{new[0]}" for key, new in news.items()}
        self.tracker.add_samples(self.name, self.frame(cells, "observed"), replace=True, at=self.now)
        self.samples = {key: sample for key, sample in (self.samples | news).items() if sample}

    def record(self, chance, model, keys, spread):
        values = {key: self.samples.get(key, [5])[0] + chance.randint(-spread, spread) for key in keys}
        frame = self.frame(values, "predicted")
        run = self.tracker.record(self.name, frame, model=model, version=next(self.numbers), at=self.now)
        self.predictions[run.label] = values

    def new_version(self, chance):
        keys = naive.some_keys(chance, self.keys, self.observed())
        self.record(chance, chance.choice("pqrs"), keys, chance.choice([0, 1, 1, 2, 4]))

    def equation_for_one_site(self, chance):
        site = chance.choice("ab")
        self.record(chance, "local", [key for key in self.keys if key[0] == site], 1)

    def change_predictions(self, chance):
        label = chance.choice(list(self.predictions))
        gaps = [key for key in self.keys if key not in self.predictions[label]]
        keys = [chance.choice(gaps)] if gaps and chance.random() < 0.6 else chance.sample(self.keys, 2)
        news = {key: chance.choice([None, *range(1, 9)]) for key in keys}
        model, version = label.split("@")
        frame = self.frame(news, "predicted")
        self.tracker.record(self.name, frame, model=model, version=version, replace=True, at=self.now)
        self.predictions[label] = {
            key: value for key, value in (self.predictions[label] | news).items() if value is not None
        }

    def configure(self, chance):
        self.settings = {
            "match": chance.choice(["exact", "exact", "exact", "nearest", "linear", "daily", "monthly"]),
            "censored": chance.choice(["exclude", "half"]),
            "min_coverage": chance.choice([0.5, 0.8, 0.8, 1]),
        }
        tolerance = timedelta(seconds=self.step) if self.settings["match"] in ("nearest", "linear") else None
        self.zone = self.zone or chance.choice([*ZONES, None])
        self.tracker.configure(self.name, tolerance=tolerance, tz=self.zone, at=self.now, **self.settings)

    def archive_or_restore(self, chance):
        version = chance.choice(list(self.predictions))
        (self.tracker.restore if version in self.archived else self.tracker.archive)(self.name, version, at=self.now)
        self.archived ^= {version}

    def delete(self, chance):
        version = chance.choice(list(self.predictions))
        self.tracker.delete(self.name, version, yes=True)
        del self.predictions[version]
        self.past = [
            then._replace(errors={v: e for v, e in then.errors.items() if v != version}, board=None)
            for then in self.past
        ]

    def any_write(self, chance):
        writes = [self.change_samples, self.configure, self.equation_for_one_site, *[self.new_version] * 3]
        if self.predictions:
            writes += [self.change_predictions, self.archive_or_restore]
        if len(self.predictions) > 2:
            writes.append(self.delete)
        chance.choice(writes)(chance)

    def the_command_and_the_views_agree_with_the_model(self):
        board = self.tracker.leaderboard(self.name)
        now = Moment(self.now, self.errors(), self.observed(), self.settings["min_coverage"], board)
        expected, rules = naive.explained_ranking(now.errors, now.observed, now.min_coverage)
        self.met.update(rules)
        assert ranked(board) == expected
        assert ranked(self.tracker.leaderboard(self.name, per="model")) == now.ranking(per="model")
        assert {row.label for row in board} == now.errors.keys()
        view = self.tracker.sql(f"SELECT * FROM leaderboard WHERE dataset = '{self.name}' ORDER BY rank, recorded_at")
        assert list(view) == [row.to_dict() for row in board if row.rank]
        found = {version: {} for version in self.predictions}
        for row in self.tracker.sql(f"SELECT * FROM pairs WHERE dataset = '{self.name}'"):
            reading = row["time"].astimezone(ZoneInfo(self.zone or "UTC")).replace(tzinfo=None)
            key = row["site"], (reading - naive.START).total_seconds()
            found[f"{row['model']}@{row['version']}"][key] = pytest.approx(row["error"])
        assert now.errors == {version: found[version] for version in now.errors}
        self.past.append(now)

    def the_past_agrees_with_the_model(self):
        for then in self.past:
            board = self.tracker.leaderboard(self.name, as_of=then.at)
            assert ranked(board) == then.ranking()
            assert then.board is None or board == then.board
        for per, site in itertools.product(["version", "model"], [None, "a"]):
            assert self.leads(self.tracker.timeline(self.name, per=per, site=site)) == self.changes(per, site)
        by_site = self.tracker.timeline(self.name, by="site")
        assert self.leads(lead for lead in by_site if lead.group == "b") == self.changes("version", "b")
        assert not self.tracker.verify()
        self.tracker.delete(self.name, all=True, yes=True)

    def leads(self, timeline):
        return [(each.since, each.model and label_of(each.model, each.version), each.rmse) for each in timeline]

    def changes(self, per, site):
        changes, winner = [], None
        for then in self.past:
            leader, _, _, rmse = next(iter(then.ranking(per, site)), [None] * 4)
            if leader != winner:
                changes.append((then.at, leader, pytest.approx(rmse)))
                winner = leader
        return changes


def test_any_history(tracker):
    met = Counter()
    for seed in range(30):
        history, chance = History(tracker, f"seed-{seed}", met), random.Random(seed)
        history.first_samples(chance)
        for _ in range(chance.randint(8, 22)):
            history.any_write(chance)
            history.the_command_and_the_views_agree_with_the_model()
        history.the_past_agrees_with_the_model()
    kinds_of_times = {"bare dates", "clock readings", "instants", "zone", "no zone"}
    rules = {"small gap", "comes first", "skips the extremes", "apart", "a model is better"}
    assert met.keys() >= kinds_of_times | rules, met
