"""For the `pairs` view, the pairs that have an axis or quantiles. Of the quantiles it needs only their score."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from sqlalchemy import bindparam, select

from gof_tracker.evaluation.arrays import Columns, Floats, Ints, NumberedPairs
from gof_tracker.evaluation.leads import leads_of
from gof_tracker.evaluation.settings import LeadRule
from gof_tracker.evaluation.statistics.pinball import interval_scores
from gof_tracker.storage import schema
from gof_tracker.storage.columns.array_formats import PAIRS_PER_ROW, json_numbers, postgres_array, with_commas
from gof_tracker.storage.columns.pipeline import ahead
from gof_tracker.storage.session import Session

Cells = list[str | bytes | None]

_KINDS = {"sample": ">i4", "predicted": ">f8", "lead": ">f8", "axis": ">i8", "wis": ">f8"}
_of_version = schema.forecast_array.c.version_id == bindparam("version")
_REMOVE = schema.forecast_array.delete().where(_of_version)


@dataclass(frozen=True)
class ViewedPairs(Columns):
    """What the view holds of some pairs. A column that none of them has is None."""

    sample: Ints
    predicted: Floats
    lead: Floats | None = None
    axis: Ints | None = None  # the issue time or the repeat
    wis: Floats | None = None

    @property
    def are_plain(self) -> bool:
        return self.lead is None and self.axis is None and self.wis is None

    def as_rows(self) -> Floats:
        """For comparing."""
        return np.column_stack([np.full(len(self), np.nan) if each is None else each for each in self.arrays()])


def viewed(pairs: NumberedPairs, rule: LeadRule) -> ViewedPairs:
    lead = None
    if pairs.axis is not None and pairs.time is not None and rule.axis != "repeat":
        lead = leads_of(rule, pairs.axis, pairs.time)
    wis = interval_scores(pairs.observed, pairs.table) if pairs.table.levels else None
    return ViewedPairs(pairs.number, pairs.predicted, lead, None if rule.axis == "lead" else pairs.axis, wis)


def remove_forecasts(session: Session, version: int) -> None:
    session.run(_REMOVE, version=version)


def add_forecasts(session: Session, of_versions: Iterable[tuple[int, ViewedPairs]]) -> None:
    cuts = [
        (version, pairs[start : start + PAIRS_PER_ROW])
        for version, pairs in of_versions
        for start in range(0, len(pairs), PAIRS_PER_ROW)
    ]
    if cuts:
        encode = _as_json if session.connection.dialect.name == "sqlite" else _as_binary
        pieces = [pairs for _, pairs in cuts]
        encoded: Iterable[Cells] = ahead(encode, pieces) if len(pieces[0]) == PAIRS_PER_ROW else map(encode, pieces)
        rows = ((version, *cells) for (version, _), cells in zip(cuts, encoded, strict=True))
        session.backend.load_encoded(session.connection, schema.forecast_array, rows)


def stored_forecasts(session: Session, version: int) -> list[Floats]:
    """Each array's pairs, as `ViewedPairs.as_rows` gives them."""
    found = []
    for row in session.rows(select(schema.forecast_array).where(_of_version), version=version):
        if isinstance(row.predicted, str):
            found.append(np.array(json.loads(row.predicted), np.float64))
        else:
            found.append(ViewedPairs(row.sample, row.predicted, row.lead, row.axis, row.wis).as_rows())
    return found


def _as_json(pairs: ViewedPairs) -> Cells:
    """SQLite cannot open arrays side by side, so `predicted` holds a short array for each pair."""
    columns = ["null" if column is None else json_numbers(column) for column in pairs.arrays()]
    items = pc.binary_join_element_wise("[", pc.binary_join_element_wise(*columns, ","), "]", "")
    return [f"[{with_commas(items)}]" if name == "predicted" else None for name in _KINDS]


def _as_binary(pairs: ViewedPairs) -> Cells:
    return [None if column is None else postgres_array(column, _KINDS[name]) for name, column in vars(pairs).items()]
