"""`pairs`: a version's pairs, with their errors."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.clock import NO_TIME
from gof_tracker.evaluation.arrays import Samples
from gof_tracker.query.question import Question
from gof_tracker.records import Pair
from gof_tracker.rows import Rows
from gof_tracker.storage.labels import IDS, SITES
from gof_tracker.storage.versions import Version


def pairs(question: Question, version: Version) -> Rows[Pair]:
    scope = question.scope
    paired = scope.pairs(version.members)
    n, observed = len(paired), scope.observed[paired.row]
    with np.errstate(over="ignore"):
        error = paired.predicted - observed
    names = {"dataset": question.state.name, "model": version.model, "version": version.version}
    columns = {name: pa.repeat(pa.scalar(value, pa.string()), n) for name, value in names.items()} | identities(
        question, scope.samples[paired.row]
    )
    columns |= {"observed": pa.array(observed), "predicted": pa.array(paired.predicted)}
    columns["error"] = pa.array(error, mask=np.isinf(error))
    if question.selection.by:
        sizes = [len(group.pairs(version.members)) for group in scope.groups]
        columns["group"] = pa.array([group.name for group in scope.groups]).take(
            np.repeat(np.arange(len(sizes)), sizes)
        )
    if version.n_versions:
        columns["n_versions"] = pa.repeat(version.n_versions, n)
    return Rows(Pair, columns, unit=question.state.settings.unit)


def identities(question: Question, samples: Samples) -> dict[str, Any]:
    """The samples' ids, sites and times, as in the views."""
    session, state = question.session, question.state
    if state.revision.keyed_by_time:
        ids = pa.array(samples.number).cast(pa.string())
    else:
        ids = pc.coalesce(IDS.decode(session, state.dataset_id, samples.slot), pa.array(samples.slot).cast(pa.string()))
    zone = None if state.revision.times == "clock" else (state.settings.tz or "UTC")
    kind = pa.timestamp("us", zone[3:] if zone and zone.startswith(("UTC+", "UTC-")) else zone)
    return {
        "sample_id": ids,
        "site": SITES.decode(session, state.dataset_id, samples.site),
        "time": pa.array(samples.time, mask=samples.time == NO_TIME).cast(kind),
    }
