"""`import-mlflow`: each finished run that has the artifact becomes a version, in a write of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from logging import LogRecord
from pathlib import Path, PurePosixPath
from typing import Any

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger, progress
from gof_tracker.common.options import Predicting, several
from gof_tracker.common.words import listing, printable
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.ingest.keying.zones import zone_of
from gof_tracker.ingest.mlflow.store import MlflowStore, opened_store
from gof_tracker.ingest.mlflow.tags import RUN_ID, tags_of_run
from gof_tracker.ingest.record import store_runs
from gof_tracker.ingest.runs.joining import NewRun
from gof_tracker.ingest.runs.naming import model_names, param_texts, stored_text, tag_texts
from gof_tracker.ingest.runs.provenance import file_name
from gof_tracker.ingest.writer import Writer, write_or_create
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.steps import read
from gof_tracker.results.records import ImportedRun, Recorded
from gof_tracker.results.rows import Rows
from gof_tracker.storage.database import Database
from gof_tracker.storage.runs import Origin
from gof_tracker.storage.state import current_state
from gof_tracker.storage.tags import ever_tagged
from gof_tracker.storage.workers import Workers

_VERSION_LENGTH = 8


class _LeftOut(GofError):
    """A fault of one run. One of the store or of the database stops the import."""


@dataclass(frozen=True)
class MlflowImport:
    database: Database
    workers: Workers
    dataset: str
    artifact: PurePosixPath
    model: str | None
    reading: Predicting

    def run(self, uri: str, experiment: str) -> Rows[ImportedRun]:
        self._check_options()
        with opened_store(uri) as store, _each_note_once():
            runs, known = store.runs(experiment), self._versions_by_run()
            rows = [self._outcome(store, run, known[run.info.run_id]) for run in progress(runs, "Importing", len(runs))]
        if not rows:
            raise GofError(f"The experiment {experiment!r} has no runs. Check --experiment.")
        if all(row.outcome == "left out" for row in rows):
            finished = [row for row, run in zip(rows, runs, strict=True) if run.info.status == "FINISHED"]
            last = (finished or rows)[-1]
            raise GofError(
                f"No run of {experiment!r} can be imported. Run {last.run_id[:_VERSION_LENGTH]}: {last.note}"
            )
        return Rows.of(ImportedRun, rows)

    def _check_options(self) -> None:
        if not self.artifact.parts or self.artifact.is_absolute() or ".." in self.artifact.parts:
            raise GofError("--artifact is a path within each run's artifacts, such as eval/predictions.csv.")
        if len(several(self.reading.get("predicted"))) > 1 or self.reading.get("wide"):
            raise GofError("A run becomes one version. Import each --predicted column with a --model of its own.")
        zone_of(self.reading)

    def _versions_by_run(self) -> dict[str, list[Version]]:
        """Also those that `record` stored from inside the run."""
        versions = defaultdict(list)
        # The dataset or the database may be new. Any other fault of theirs stops the first write.
        with suppress(GofError), self.database.read() as session:
            for run_id, version in ever_tagged(session, current_state(session, self.dataset), RUN_ID):
                if self.model in (None, version.model):
                    versions[run_id].append(version)
        return versions

    def _outcome(self, store: MlflowStore, run: Any, versions: list[Version]) -> ImportedRun:
        run_id, model = run.info.run_id, self.model or run.info.run_name or "unnamed"
        if versions:
            return ImportedRun(run_id, versions[0].model, versions[0].name, "already there", None, None, None)
        try:
            recorded, note = self._import(store, run, model)
        except _LeftOut as reason:
            return ImportedRun(run_id, model, None, "left out", None, None, str(reason))
        return ImportedRun(run_id, recorded.model, recorded.version, "imported", recorded.n, recorded.rmse, note)

    def _import(self, store: MlflowStore, run: Any, model: str) -> tuple[Recorded, str | None]:
        if run.info.status != "FINISHED":
            raise _LeftOut(f"Its status is {run.info.status}.")
        if str(self.artifact) not in (beside := store.artifacts_beside(run, self.artifact)):
            raise _LeftOut(f"It has no {self.artifact}{f', only {listing(beside, most=3)}' if beside else ''}.")
        with store.downloaded(run, self.artifact) as path, self._leaving_out(path):
            delivery = read(path, self.reading, "run", model_given=True)
            runs = {column: _new_run(run, name, delivery) for column, name in model_names(delivery, model, {}).items()}
        started = 1000 * (run.info.start_time or 0)

        def store_run(writer: Writer) -> tuple[Recorded, str | None]:
            if keeps_time := bool(started) and writer.state.holds_from <= started <= writer.at:
                writer.at = started
            with self._leaving_out(path):
                (recorded,) = store_runs(delivery, runs, zone_of(self.reading), writer)
            notes = recorded.notes[1:] if recorded.coverage == 1 else recorded.notes  # the first tells of gaps
            notes = notes if keeps_time else [*notes, "Dated now, to keep the history in order."]
            return recorded, " ".join(notes) or None

        return write_or_create(self.database, self.workers, self.dataset, None, store_run)

    @contextmanager
    def _leaving_out(self, download: Path) -> Iterator[None]:
        try:
            yield
        except GofError as error:
            raise _LeftOut(str(error).replace(str(download), str(self.artifact))) from None


@contextmanager
def _each_note_once() -> Iterator[None]:
    """The reader has the same to say of every run's file."""
    times_said: Counter[str] = Counter()

    def is_new(note: LogRecord) -> bool:
        times_said[note.getMessage()] += 1
        return times_said[note.getMessage()] == 1

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def _new_run(run: Any, model: str, delivery: Delivery) -> NewRun:
    said = run.data.tags
    commit, user = said.get("mlflow.source.git.commit"), said.get("mlflow.user") or run.info.user_id
    description = said.get("mlflow.note.content")
    origin = Origin(
        note=stored_text(description[: limits.TEXT_LENGTH], "note") if description else None,
        file_name=file_name(delivery.table),
        file_hash=delivery.table.file_hash,
        git_commit=printable(commit) if commit else None,
        git_dirty={"true": True, "false": False}.get(said.get("mlflow.source.git.dirty", "").lower()),
        recorded_by=printable(user) if user else None,
    )
    return NewRun(
        model=model,
        version=run.info.run_id[:_VERSION_LENGTH],
        params=param_texts(run.data.params),
        equation=delivery.equation,
        origin=lambda: origin,
        replace=False,
        trained_until=None,
        note=origin.note,
        tags=tag_texts(tags_of_run(run), "--tag"),
    )
