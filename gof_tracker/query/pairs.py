"""`pairs`: a version's pairs, with their errors."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Ints, Samples
from gof_tracker.evaluation.leads import LeadSamples
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.query.question import Question
from gof_tracker.results.records import Pair
from gof_tracker.results.rows import Rows
from gof_tracker.storage.labels import IDS, SITES, Labels


def pairs(question: Question, version: Version) -> Rows[Pair]:
    scope = question.scope
    paired = scope.pairs(version.members)
    n, observed = len(paired), scope.observed[paired.row]
    with np.errstate(over="ignore"):
        error = paired.predicted - observed
    names = {"dataset": question.state.name, "model": version.model, "version": version.name}
    columns = {name: pa.repeat(pa.scalar(value, pa.string()), n) for name, value in names.items()}
    samples, sample_names = scope.samples[paired.row], SampleNames(question)
    columns |= sample_names.of(samples)
    columns |= {"observed": pa.array(observed), "predicted": pa.array(paired.predicted)}
    columns["error"] = pa.array(error, mask=np.isinf(error))
    columns |= sample_names.along_axis(samples)
    if question.selection.by:
        group_names = pa.array([group.name for group in scope.groups])
        columns["group"] = group_names.take(np.repeat(np.arange(len(group_names)), scope.scorer.sizes(paired.row)))
    if version.n_versions:
        columns["n_versions"] = pa.repeat(version.n_versions, n)
    return Rows(Pair, columns, unit=question.state.settings.unit)


class SampleNames:
    """The samples' ids, sites and times, as in the views. The labels are read once, and only if they are needed."""

    def __init__(self, question: Question) -> None:
        self._state = question.state
        self._texts = cache(lambda labels: labels.texts(question.session, question.state.dataset_id))

    def of(self, samples: Samples) -> dict[str, Any]:
        revision = self._state.revision
        if revision.keyed_by_time:
            ids = pa.array(samples.number).cast(pa.string())
        else:
            ids = pc.coalesce(self._labels(IDS, samples.time_or_id), pa.array(samples.time_or_id).cast(pa.string()))
        return {"sample_id": ids, "site": self._labels(SITES, samples.site), "time": self._times(samples.time)}

    def along_axis(self, samples: Samples) -> dict[str, Any]:
        """Those of `lead`, `issued` and `repeat` that the dataset has."""
        if not isinstance(samples, LeadSamples):
            return {}
        if self._state.revision.axis == "repeat":
            return {"repeat": pa.array(samples.axis)}
        lead = {"lead": pa.array(samples.lead, from_pandas=True)}
        return lead | {"issued": self._times(samples.axis)} if self._state.revision.axis == "issued" else lead

    def _times(self, times: Ints) -> pa.Array:
        revision = self._state.revision
        zone = None if revision.times == "clock" else (revision.settings.tz or "UTC")
        kind = pa.timestamp("us", zone[3:] if zone and zone.startswith(("UTC+", "UTC-")) else zone)
        return pa.array(times, mask=times == NO_TIME).cast(kind)

    def _labels(self, labels: Labels, codes: Ints) -> pa.Array:
        """Null where a code has none."""
        unlabelled = (codes < labels.first_code) | (codes >= labels.first_code + 2**31)
        if unlabelled.all():
            return pa.nulls(len(codes), pa.string())
        return self._texts(labels).take(pa.array(codes - labels.first_code, mask=unlabelled))
