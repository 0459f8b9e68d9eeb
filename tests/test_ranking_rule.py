"""The ranker against the naive rule, on thousands of simulated fields with no database."""

import random
from collections import Counter

import numpy as np
import pytest

from gof_tracker.evaluation.arrays import Pairs
from gof_tracker.evaluation.basis import Rule
from gof_tracker.evaluation.coverage import variation_shares
from gof_tracker.evaluation.ranking import rank, rank_newcomer
from gof_tracker.evaluation.source import entrant_of, newest_pairs
from gof_tracker.evaluation.statistics import RMSE
from gof_tracker.evaluation.verdict import Verdict
from tests import naive


class Field:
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
        self.numbers, self.n_scorable, self.labels = np.arange(len(self.keys)), len(self.keys), list(self.errors)
        self.entrants = [entrant_of(self, id, naive.model_of(label), (id,)) for id, label in enumerate(self.labels)]

    def pairs(self, members):
        def own(errors):
            rows = np.array([row for row, key in enumerate(self.keys) if key in errors], int)
            return Pairs(rows, self.observed[rows] + [errors[self.keys[row]] for row in rows])

        return newest_pairs(len(self.keys), [own(self.errors[self.labels[id]]) for id in members])

    def rule(self):
        return Rule(RMSE, self.min_coverage, self)


def test_the_ranker_follows_the_naive_rule():
    met = Counter()
    for seed in range(2500):
        field = Field(seed)
        expected, rules = naive.explained_ranking(field.errors, field.values, field.min_coverage)
        places = [place for place in rank(field.rule(), field.entrants).places if place.key is not None]
        found = [(field.labels[place.entrant.id], place.moments.n, place.key) for place in places]
        assert found == [(version, n, rmse) for version, _, n, rmse in expected], seed
        met.update(rules)
    assert (len(met), min(met.values()) >= 20) == (6, True), met


def test_one_more_entrant_gives_the_verdict_of_the_whole_field():
    short_cuts = 0
    for seed in range(1500):
        field, verdict = Field(seed), Verdict()
        for newcomer in field.entrants:
            so_far = field.entrants[: newcomer.id + 1]
            quick = rank_newcomer(
                field.rule(), verdict, newcomer, lambda ids, all=so_far: [e for e in all if ids is None or e.id in ids]
            )
            verdict = rank(field.rule(), so_far).verdict
            assert quick is None or quick.verdict == verdict, seed
            short_cuts += quick is not None
    assert short_cuts > 1500


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_shares_of_the_variation_at_any_scale(scale):
    whole = np.array([True, True, True, False])
    assert variation_shares(np.array([0, 0, 3, 99.0]) * scale, whole) == pytest.approx([1 / 6, 1 / 6, 2 / 3, 0])
    assert variation_shares(np.array([2, 2, 2, 99.0]) * scale, whole) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])
