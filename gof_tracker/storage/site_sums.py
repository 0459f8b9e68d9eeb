"""A large version's sums at each site, which spare its pairs when it is scored across sites.

They are those of one snapshot, and count only while that is the version's latest.
"""

import zlib

import numpy as np
from sqlalchemy import bindparam, func, select

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.statistics.site_sums import SiteSums
from gof_tracker.evaluation.statistics.statistic import Moments
from gof_tracker.storage import schema
from gof_tracker.storage.samples import DAMAGED_CACHE
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

_KINDS = ["<i8", *("<i8" if isinstance(zero, int) else "<f8" for zero in Moments())]
_sums, _snapshots = schema.site_sums.c, schema.snapshot.c
_own = _sums.version_id == bindparam("version")
_LATEST = select(func.max(_snapshots.event)).where(
    _snapshots.version_id == bindparam("version"), _snapshots.event <= bindparam("event")
)
_SUMS = select(schema.site_sums).where(_own, _sums.event == _LATEST.scalar_subquery()).execution_options(binary=True)
_REMOVE = schema.site_sums.delete().where(_own)


def site_sums_at(session: Session, state: State, version: int) -> SiteSums | None:
    if (row := session.row(_SUMS, version=version, event=state.event)) is None:
        return None
    if zlib.crc32(row.data) != row.checksum:
        raise GofError(DAMAGED_CACHE)
    columns = np.frombuffer(row.data, "<i8").reshape(len(_KINDS), -1)
    sites, *sums = (column.view(kind) for column, kind in zip(columns, _KINDS, strict=True))
    return SiteSums(sites, Moments._make(sums), {})


def latest_snapshot_event(session: Session, state: State, version: int) -> int:
    return int(session.value(_LATEST, version=version, event=state.event))


def remove_site_sums(session: Session, version: int) -> None:
    session.run(_REMOVE, version=version)


def replace_site_sums(session: Session, version: int, snapshot_event: int, sums: SiteSums) -> None:
    data = b"".join(
        column.astype(kind, copy=False).tobytes()
        for column, kind in zip((sums.sites, *sums.moments), _KINDS, strict=True)
    )
    remove_site_sums(session, version)
    row = {"version_id": version, "event": snapshot_event, "checksum": zlib.crc32(data), "data": data}
    session.insert(schema.site_sums, [row])
