"""The typed results of the API. A statistic that is undefined is None."""

from gof_tracker.results.records.details import Account, Pair, Promotion, Run, Tag, VersionDetail
from gof_tracker.results.records.judgements import Checks, Comparison, Criterion, Move
from gof_tracker.results.records.rankings import (
    Best,
    DatasetSummary,
    HistoryEntry,
    OverallStanding,
    Standing,
    TimelineEntry,
)
from gof_tracker.results.records.receipts import Configuration, Fault, ImportedRun, Outcome, Recorded, SamplesAdded
from gof_tracker.results.records.scores import GroupScore, Score, Snapshot, score_fields

__all__ = [
    "Account",
    "Best",
    "Checks",
    "Comparison",
    "Configuration",
    "Criterion",
    "DatasetSummary",
    "Fault",
    "GroupScore",
    "HistoryEntry",
    "ImportedRun",
    "Move",
    "Outcome",
    "OverallStanding",
    "Pair",
    "Promotion",
    "Recorded",
    "Run",
    "SamplesAdded",
    "Score",
    "Snapshot",
    "Standing",
    "Tag",
    "TimelineEntry",
    "VersionDetail",
    "score_fields",
]
