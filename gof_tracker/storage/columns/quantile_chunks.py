"""A chunk's quantiles are a second Parquet file with the same rows, so that most questions never fetch them."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Row, bindparam, select

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Predictions
from gof_tracker.evaluation.quantile_table import QuantileTable
from gof_tracker.evaluation.statistics.statistic import Levels
from gof_tracker.storage import schema
from gof_tracker.storage.columns.chunks import Chunks
from gof_tracker.storage.columns.parquet import from_parquet, to_parquet
from gof_tracker.storage.session import Session

_chunks = schema.prediction_chunk.c
_QUANTILES = (
    select(_chunks.quantiles)
    .where(_chunks.version_id == bindparam("version"), _chunks.part == bindparam("part"))
    .execution_options(binary=True)
)


class PredictionChunks(Chunks[Predictions]):
    def _loaded(self, rows: Predictions) -> Predictions:
        return replace(rows, table=QuantileTable(rows.table.levels, rows.table.values))

    def _further_cells(self, rows: Predictions) -> dict[str, Any]:
        if not (levels := rows.table.levels):
            return {}
        data = to_parquet(dict(zip(map(repr, levels), rows.table.values.T, strict=True)))
        return {"levels": json.dumps(levels), "quantiles_checksum": zlib.crc32(data), "quantiles": data}

    def _completed(self, session: Session, rows: Predictions, chunks: Sequence[Row[Any]]) -> Predictions:
        levels = tuple(sorted({level for chunk in chunks if chunk.levels for level in json.loads(chunk.levels)}))
        if not levels:
            return rows
        # Without their data, which the table would keep in memory.
        parts = [(each.version_id, each.part, each.n_rows, each.quantiles_checksum) for each in chunks]
        return replace(rows, table=QuantileTable(levels, lambda: self._quantiles(session, parts, levels)))

    def _quantiles(self, session: Session, parts: list[tuple[int, int, int, int | None]], levels: Levels) -> Floats:
        values, start = np.empty((sum(n for _, _, n, _ in parts), len(levels))), 0
        for version, part, n, checksum in parts:
            columns = {} if checksum is None else from_parquet(self._file(session, version, part, checksum))
            for column, level in enumerate(levels):
                values[start : start + n, column] = columns.get(repr(level), np.nan)
            start += n
        return values

    def _file(self, session: Session, version: int, part: int, checksum: int) -> bytes:
        data: bytes | None = session.value(_QUANTILES, version=version, part=part)
        if data is None or zlib.crc32(data) != checksum:
            raise GofError(self.if_damaged)
        return data
