"""Samples and predictions at any state: from the database each time, or from memory while the log is replayed."""

from collections import OrderedDict
from collections.abc import Collection
from functools import cached_property

from gof_tracker.evaluation.arrays import Matched, Predictions, Samples, current_predictions, current_samples
from gof_tracker.evaluation.pairing.pair import pair, reach
from gof_tracker.evaluation.span import Span
from gof_tracker.storage.columns.chunks import Written
from gof_tracker.storage.predictions import PREDICTIONS, predictions_at, spans_of_versions, versions_within
from gof_tracker.storage.samples import SAMPLES, samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import Event, State
from gof_tracker.storage.training import Trainings

_PREDICTIONS_KEPT = 20_000_000


class Loader:
    """For one dataset."""

    def __init__(self, session: Session, dataset: int) -> None:
        self.session, self._dataset = session, dataset

    @cached_property
    def _trainings(self) -> Trainings:
        return Trainings(self.session, self._dataset)

    def samples(self, state: State, span: Span) -> Samples:
        return samples_at(self.session, state, span)

    def predictions(self, state: State, version: int, span: Span) -> Predictions:
        return predictions_at(self.session, state, version, span)

    def versions_within(self, state: State, span: Span) -> Collection[int]:
        """Those that may have a prediction there, at this state or a later one."""
        return set(versions_within(self.session, state, span))

    def pairs(self, state: State, version: int, samples: Samples) -> Matched:
        predictions = self.predictions(state, version, samples.span().widened(reach(state.settings)))
        return pair(samples, predictions, state.settings, self._trainings.until(state, version))


class ReplayLoader(Loader):
    """Reads all that was written up to the last state once, and answers for any earlier one from that."""

    def __init__(self, session: Session, last: State) -> None:
        super().__init__(session, last.dataset_id)
        self._last = last
        self._kept: OrderedDict[int, Written[Predictions]] = OrderedDict()
        self._n_kept = 0

    @property
    def is_in_use(self) -> bool:
        return bool(self._kept)

    def samples(self, state: State, span: Span) -> Samples:
        return current_samples([self._samples.until(state, span)])

    def predictions(self, state: State, version: int, span: Span) -> Predictions:
        return current_predictions([self._predictions(version).until(state, span)])

    def versions_within(self, state: State, span: Span) -> Collection[int]:
        return {version for version, own in self._spans.items() if own.first <= span.last and own.last >= span.first}

    def first_sample_key(self) -> int:
        return self._samples.rows.span().first

    def first_key_written(self, event: Event) -> int:
        """By samples or a run. A run that moves a training period bears on all of its version's predictions."""
        number, version = event.state.event, event.version_id
        if version is None:
            return self._samples.of_events(number, number).span().first
        first = 0 if self._trainings.is_set_by(number, version) else number
        return self._predictions(version).of_events(first, number).span().first

    @cached_property
    def _samples(self) -> Written[Samples]:
        return SAMPLES.read(self.session, self._last.dataset_id, self._last).indexed()

    @cached_property
    def _spans(self) -> dict[int, Span]:
        return spans_of_versions(self.session, self._last)

    def _predictions(self, version: int) -> Written[Predictions]:
        if version not in self._kept:
            while self._n_kept > _PREDICTIONS_KEPT:
                _, dropped = self._kept.popitem(last=False)
                self._n_kept -= len(dropped.rows)
            self._kept[version] = PREDICTIONS.read(self.session, version, self._last).indexed()
            self._n_kept += len(self._kept[version].rows)
        self._kept.move_to_end(version)
        return self._kept[version]
