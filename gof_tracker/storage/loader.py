"""Samples and predictions at any state: from the database each time, or from memory while the log is replayed."""

from collections import OrderedDict
from functools import cached_property

from gof_tracker.evaluation.arrays import Matched, Predictions, Samples, current_predictions, current_samples
from gof_tracker.evaluation.pairing.pair import pair, reach
from gof_tracker.evaluation.span import Span
from gof_tracker.storage.columns.chunks import Written
from gof_tracker.storage.predictions import PREDICTIONS, predictions_at
from gof_tracker.storage.samples import SAMPLES, samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State
from gof_tracker.storage.training import Trainings

_PREDICTIONS_KEPT = 20_000_000


class Loader:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._trainings: Trainings | None = None

    def samples(self, state: State, span: Span) -> Samples:
        return samples_at(self.session, state, span)

    def predictions(self, state: State, version: int, span: Span) -> Predictions:
        return predictions_at(self.session, state, version, span)

    def pairs(self, state: State, version: int, samples: Samples) -> Matched:
        predictions = self.predictions(state, version, samples.span().widened(reach(state.settings)))
        self._trainings = self._trainings or Trainings(self.session, state.dataset_id)
        return pair(samples, predictions, state.settings, self._trainings.until(state, version))


class ReplayLoader(Loader):
    """Reads all that was written up to the last state once, and answers for any earlier one from that."""

    def __init__(self, session: Session, last: State) -> None:
        super().__init__(session)
        self._last = last
        self._predictions: OrderedDict[int, Written[Predictions]] = OrderedDict()
        self._n_kept = 0

    @cached_property
    def _samples(self) -> Written[Samples]:
        return SAMPLES.read(self.session, self._last.dataset_id, self._last)

    def samples(self, state: State, span: Span) -> Samples:
        return current_samples([self._samples.until(state, span)])

    def predictions(self, state: State, version: int, span: Span) -> Predictions:
        if version not in self._predictions:
            while self._n_kept > _PREDICTIONS_KEPT:
                _, dropped = self._predictions.popitem(last=False)
                self._n_kept -= len(dropped.rows)
            self._predictions[version] = PREDICTIONS.read(self.session, version, self._last)
            self._n_kept += len(self._predictions[version].rows)
        self._predictions.move_to_end(version)
        return current_predictions([self._predictions[version].until(state, span)])
