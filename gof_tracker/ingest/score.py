"""`score`: the statistics of a delivery on its own, with no database."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from gof_tracker.common import clock
from gof_tracker.common.notices import logger
from gof_tracker.common.options import FileScoring, Predicting, ScoringOptions, names, one_of, several
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Floats, Pairs, has_nan
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.judging.requirements import fails_sign_test
from gof_tracker.evaluation.leads import AXIS_GROUPINGS, LeadSamples
from gof_tracker.evaluation.scoring.arrangement import arrange
from gof_tracker.evaluation.scoring.grouping import group_name
from gof_tracker.evaluation.scoring.naive_scale import in_steps, site_scales
from gof_tracker.evaluation.scoring.options import groupings, require_fit, scoring_of
from gof_tracker.evaluation.scoring.scorer import Scorer, within
from gof_tracker.evaluation.settings import CENSORINGS
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.evaluation.statistics.table import RMSE, STORED, with_levels
from gof_tracker.ingest.file_samples import along_the_leads, file_grouping, file_labels, file_pairs
from gof_tracker.ingest.keying.fitting import fitted_for_score
from gof_tracker.ingest.keying.zones import zone_of
from gof_tracker.reading.steps import read
from gof_tracker.results.records import GroupScore, Score, score_fields
from gof_tracker.results.rows import Rows


def score_input(
    data: Any, censoring: str, columns: Sequence[Statistic], by: object, options: FileScoring
) -> Score | Rows[GroupScore]:
    tz = zone_of(options)
    delivery = fitted_for_score(read(data, _for_reading(options, by), "score"))
    groups = groupings(by, "--by", find := partial(file_grouping, delivery))
    scoring = scoring_of(options, groups, find)
    require_fit(options, [], columns)
    found = file_pairs(delivery, one_of(censoring, CENSORINGS, "--censored"), tz)
    observed = found.samples.observed
    scorable = found.pairs.where_given(observed[found.pairs.row]) if has_nan(observed) else found.pairs
    if n_left_out := len(delivery) - len(scorable):
        logger.info(f"Left out {counted(n_left_out, 'row')}: missing, censored or repeated.")

    def scales() -> Floats:
        paired = np.isin(np.arange(len(found.samples)), found.pairs.row)
        each = found.samples
        if len(delivery.roles.id) > 1 and delivery.ids is not None and not delivery.roles.time:
            each = in_steps(each, delivery.ids.take(each.number))
        return site_scales(each, each.observed, paired, scoring, tz)

    samples, pairs = along_the_leads(delivery, found, tz)
    arranged = arrange(samples, samples.observed, groups, scoring, partial(file_labels, delivery), tz, scales)
    words = "; ".join(scoring.in_words() + arranged.left_out_in_words()) or None
    scores = _scores(arranged.scorer, arranged.moved(pairs), with_levels(columns, pairs.levels), words)
    if not groups:
        return scores[0]
    named = zip(scores, map(group_name, arranged.names), strict=True)
    return Rows.of(GroupScore, [GroupScore(**vars(score), group=name) for score, name in named])


def _for_reading(options: FileScoring, by: object) -> Predicting:
    """The columns that weigh or group are no values."""
    named = [*names(options.get("weight"), "--weight"), *names(options.get("across"), "--across"), *names(by, "--by")]
    kept = [name for name in named if name.casefold().replace("_", "-") not in (*PERIODS, *AXIS_GROUPINGS, "site")]
    reading = {name: value for name, value in options.items() if name not in ScoringOptions.__optional_keys__}
    return cast(
        Predicting, reading | {"keep": [*several(options.get("keep")), *dict.fromkeys(kept)]} if kept else reading
    )


def _scores(scorer: Scorer, pairs: Pairs, columns: Sequence[Statistic], words: str | None) -> list[Score]:
    pairs, outside = scorer.usable(pairs)
    scores, further = scorer.scores(pairs), [each for each in columns if each.name not in STORED]
    added = scores.counts(RMSE) | (scorer.outside_counts(outside) if scorer.scoring.transform else {})
    found = [Score(**score_fields(statistics, words)) for statistics in scores.statistics(further, **added)]
    may_hang_together = len(pairs) and (
        scorer.samples.time[0] != clock.NO_TIME or isinstance(scorer.samples, LeadSamples)
    )
    for position, score in enumerate(found):
        if fails_sign_test(score.sign_p, score.sign_z) and may_hang_together:
            from gof_tracker.evaluation.judging.bias import serial_p_of

            rows = slice(*scorer.bounds[position : position + 2])
            score.sign_p_serial = serial_p_of(scorer.of_group(rows), within(pairs, rows))
    return found
