"""The ranker against the naive rule, on thousands of simulated fields with no database."""

import random
from collections import Counter

import numpy as np
import pytest

from gof_tracker.evaluation.arrays import Pairs
from gof_tracker.evaluation.ranking.basis import Rule
from gof_tracker.evaluation.ranking.coverage import variation_shares
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.ranking.pair_source import PairSource, newest_pairs
from gof_tracker.evaluation.ranking.ranker import rank, rank_again
from gof_tracker.evaluation.ranking.source import values_from_sums
from gof_tracker.evaluation.ranking.verdict import Verdict
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.table import RMSE, STATISTICS
from tests import naive


class Field(PairSource):
    def __init__(self, seed):
        chance = random.Random(seed)
        self.keys = [(site, step) for site in "ab" for step in range(chance.choice([5, 10, 60]))][:120]
        self.values = {key: naive.some_value(chance) for key in self.keys}
        self.min_coverage, self.errors = chance.choice([0, 0.5, 0.8, 0.8, 0.8, 1]), {}
        for number in range(chance.randint(1, 7)):
            spread = chance.choice([1, 1, 2, 4])
            covered = naive.some_keys(chance, self.keys, self.values) if chance.random() < 0.95 else []
            self.errors[f"{chance.choice('pqqr')}@{number}"] = {key: chance.randint(-spread, spread) for key in covered}
        self.observed = np.array(list(self.values.values()), float)
        self.numbers, self.most_pairs, self.labels = np.arange(len(self.keys)), len(self.keys), list(self.errors)
        self.entrants = [self.entrant(Version(id, *label.split("@"), 0), (id,)) for id, label in enumerate(self.labels)]

    def pairs(self, members):
        def own(errors):
            rows = np.array([row for row, key in enumerate(self.keys) if key in errors], int)
            return Pairs(rows, self.observed[rows] + [errors[self.keys[row]] for row in rows])

        return newest_pairs(len(self.keys), [own(self.errors[self.labels[id]]) for id in members])

    def scores(self, pairs):
        return GroupedPairs(self.observed[pairs.row], pairs.predicted)

    def own_values(self, entrants, metric):
        if metric.from_moments:
            return values_from_sums(entrants, metric)
        return [self.scores(self.pairs(each.members)).values(metric)[0] for each in entrants]

    def rule(self):
        return Rule(RMSE, self.min_coverage, self)


def test_the_ranker_follows_the_naive_rule():
    met = Counter()
    for seed in range(2500):
        field = Field(seed)
        expected, rules = naive.explained_ranking(field.errors, field.values, field.min_coverage)
        ranking = rank(field.rule(), field.entrants)
        found = [(each.version.label, each.statistics["n"], each.sort_key) for each in ranking.places(ranking.ranked())]
        assert found == [(version, n, rmse) for version, _, n, rmse in expected], seed
        met.update(rules)
    assert (len(met), min(met.values()) >= 20) == (6, True), met


def test_one_more_entrant_gives_the_verdict_of_the_whole_field():
    short_cuts = Counter()
    for seed in range(1500):
        field, verdict = Field(seed), Verdict()
        for newcomer in field.entrants:
            so_far = field.entrants[: newcomer.id + 1]
            again = rank_again(
                field.rule(), verdict, newcomer, lambda ids, all=so_far: [e for e in all if ids is None or e.id in ids]
            )
            verdict = rank(field.rule(), so_far).verdict
            assert again.verdict == verdict, seed
            short_cuts[verdict.obstacle, newcomer.n > 0] += int(again.is_partial)
    assert min(short_cuts[obstacle, has_pairs] for obstacle in (None, "apart") for has_pairs in (False, True)) >= 10


def test_a_statistic_that_needs_the_pairs_themselves_ranks_by_the_same_rule(monkeypatch):
    metric = STATISTICS["median_ae"]
    monkeypatch.setattr(naive, "rmse", lambda errors, keys: np.median([abs(errors[key]) for key in keys]))
    for field in map(Field, range(200)):
        ranking = rank(Rule(metric, field.min_coverage, field), field.entrants)
        expected = naive.ranking(field.errors, field.values, field.min_coverage)
        found = [(each.version.label, ranking.sort_keys[each.id]) for each in ranking.ranked()]
        assert found == [(version, score) for version, _, _, score in expected]


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_shares_of_the_variation_at_any_scale(scale):
    whole = np.array([True, True, True, False])
    assert variation_shares(np.array([0, 0, 3, 99.0]) * scale, whole) == pytest.approx([1 / 6, 1 / 6, 2 / 3, 0])
    assert variation_shares(np.array([2, 2, 2, 99.0]) * scale, whole) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])


def test_a_ranked_newcomer_is_weighed_against_a_few():
    field, asked = Field(0), []
    field.errors = {f"m@{n}": dict.fromkeys(field.keys, error) for n, error in enumerate([3, 1, 4, 5, 2])}
    field.labels = list(field.errors)
    *earlier, newcomer = (field.entrant(Version(id, "m", str(id), 0), (id,)) for id in range(5))
    verdict = rank(field.rule(), earlier).verdict
    rank_again(field.rule(), verdict, newcomer, lambda ids: asked.append(ids) or [earlier[id] for id in ids])
    assert asked == [{0, 1}]
