"""After any seeded sequence of writes, every way of asking agrees with a naive model, now and as of then."""

import itertools
import math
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
    lengths = (8, 8, 55)

    def __init__(self, tracker, name, met):
        self.tracker, self.name, self.met = tracker, name, met
        self.samples, self.predictions, self.archived = {}, {}, set()
        self.settings = {"match": "exact", "censored": "exclude", "min_coverage": 0.8}
        self.past, self.numbers = [], itertools.count(1)

    @property
    def now(self):
        return FIRST_WRITE + timedelta(days=len(self.past))

    def written(self, seconds):
        time = naive.reading(seconds)
        if self.times == "instants":
            return time.replace(tzinfo=ZoneInfo(self.zone)).astimezone(UTC)
        return f"{time:%Y-%m-%d}" if self.times == "bare dates" else time

    def seconds(self, time):
        return (time.astimezone(ZoneInfo(self.zone or "UTC")).replace(tzinfo=None) - naive.START).total_seconds()

    def frame(self, values, role):
        times = [self.written(key[1]) for key in values]
        return {"site": [key[0] for key in values], "time": times, role: list(values.values())}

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
        self.keys = [(site, n * self.step) for n in range(chance.choice(self.lengths)) for site in "ab"]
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

    def key_of(self, row):
        return row["site"], self.seconds(row["time"])

    def observed_by_pair(self, errors):
        return self.observed()

    def the_command_and_the_views_agree_with_the_model(self):
        board = self.tracker.leaderboard(self.name)
        errors = self.errors()
        now = Moment(self.now, errors, self.observed_by_pair(errors), self.settings["min_coverage"], board)
        expected, rules = naive.explained_ranking(now.errors, now.observed, now.min_coverage)
        self.met.update(rules)
        assert ranked(board) == expected
        assert ranked(self.tracker.leaderboard(self.name, per="model")) == now.ranking(per="model")
        assert {row.label for row in board} == now.errors.keys()
        view = self.tracker.sql(f"SELECT * FROM leaderboard WHERE dataset = '{self.name}' ORDER BY rank, recorded_at")
        assert list(view) == [row.to_dict() for row in board if row.rank]
        found = {version: {} for version in self.predictions}
        for row in self.tracker.sql(f"SELECT * FROM pairs WHERE dataset = '{self.name}'"):
            found[f"{row['model']}@{row['version']}"][self.key_of(row)] = pytest.approx(row["error"])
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


class ForecastHistory(History):
    """A prediction's key ends with its lead, issue time or repeat, and it may have quantiles."""

    lengths = (6,)

    def __init__(self, tracker, name, met, axis):
        super().__init__(tracker, name, met)
        self.axis = axis

    def at_steps(self, keys, steps):
        return [(*key, key[1] - n * self.step if self.axis == "issued" else n) for key in keys for n in steps]

    def some_forecast(self, chance, point, levels):
        return {"point": point} | {level: point + chance.randint(-3, 3) for level in levels if chance.random() < 0.9}

    def deliver(self, forecasts, levels, **options):
        frame = self.frame({key: each.get("point") for key, each in forecasts.items()}, "predicted")
        frame[self.axis] = [self.written(step) if self.axis == "issued" else step for _, _, step in forecasts]
        frame |= {f"q{level}": [each.get(level, math.nan) for each in forecasts.values()] for level in levels}
        return self.tracker.record(self.name, frame, at=self.now, **{self.axis: self.axis}, **options)

    def record(self, chance, model, keys, spread):
        keys = self.at_steps(keys, chance.choice([(1, 2, 3), (1, 2, 3), (1, 2, 3), (1, 2), (3, 4)]))
        levels = chance.choice([(), (0.1, 0.9), (0.1, 0.5, 0.75)])
        points = {key: self.samples.get(key[:2], [5])[0] + chance.randint(-spread, spread) for key in keys}
        forecasts = {key: self.some_forecast(chance, point, levels) for key, point in points.items()}
        self.predictions[self.deliver(forecasts, levels, model=model, version=next(self.numbers)).label] = forecasts

    def change_predictions(self, chance):
        label = chance.choice(list(self.predictions))
        held, every, levels = self.predictions[label], self.at_steps(self.keys, (1, 2, 3, 4)), (0.1, 0.5, 0.75, 0.9)
        keys = chance.sample([key for key in every if key not in held] if chance.random() < 0.5 else every, 3)
        news = {key: self.some_forecast(chance, n, levels) if (n := chance.randint(0, 4)) else {} for key in keys}
        model, version = label.split("@")
        self.deliver(news, levels, model=model, version=version, replace=True)
        self.predictions[label] = {key: forecast for key, forecast in (held | news).items() if forecast}

    def paired(self, version):
        return {
            (*key, step): (observed, forecast)
            for key, observed in self.observed().items()
            for step, forecast in naive.forecasts_for(
                key, self.predictions[version], self.settings["match"], self.step
            ).items()
        }

    def errors(self):
        self.pairs = {version: self.paired(version) for version in self.predictions}
        return {
            version: {key: forecast["point"] - observed for key, (observed, forecast) in pairs.items()}
            for version, pairs in self.pairs.items()
            if version not in self.archived
        }

    def observed_by_pair(self, errors):
        return {key: observed for pairs in self.pairs.values() for key, (observed, _) in pairs.items()}

    def key_of(self, row):
        return *super().key_of(row), self.seconds(row["issued"]) if self.axis == "issued" else row[self.axis]

    def the_command_and_the_views_agree_with_the_model(self):
        super().the_command_and_the_views_agree_with_the_model()
        for row in self.past[-1].board:
            assert row.coverage == len({key[:2] for key in self.pairs[row.label]}) / len(self.observed())
        for row in self.tracker.sql(f"SELECT * FROM pairs WHERE dataset = '{self.name}'"):
            _, time, step = key = self.key_of(row)
            assert row["wis"] == pytest.approx(naive.wis(*self.pairs[f"{row['model']}@{row['version']}"][key]))
            if self.axis == "issued" and self.settings["match"] not in ("daily", "monthly"):
                assert row["lead"] == pytest.approx((time - step) / naive.DAY, abs=1e-6)


def live_through(history, chance, n_writes):
    history.first_samples(chance)
    for _ in range(chance.randint(*n_writes)):
        history.any_write(chance)
        history.the_command_and_the_views_agree_with_the_model()
    history.the_past_agrees_with_the_model()


def test_any_history_of_forecasts(tracker):
    met = Counter()
    for seed, axis in enumerate(["lead", "issued", "repeat", "issued", "lead", "issued"]):
        live_through(ForecastHistory(tracker, f"seed-{seed}", met, axis), random.Random(seed), (10, 16))
    assert met.keys() >= {"bare dates", "clock readings", "instants", "apart"}, met


def test_any_history(tracker):
    met = Counter()
    for seed in range(30):
        live_through(History(tracker, f"seed-{seed}", met), random.Random(seed), (8, 22))
    kinds_of_times = {"bare dates", "clock readings", "instants", "zone", "no zone"}
    rules = {"small gap", "comes first", "skips the extremes", "apart", "a model is better"}
    assert met.keys() >= kinds_of_times | rules, met
