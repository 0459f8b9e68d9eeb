"""The public API. Each method is one `gof` command, and imports only what that command needs."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack, cast, overload

from gof_tracker.common import clock
from gof_tracker.common.clock import When
from gof_tracker.common.errors import GofError
from gof_tracker.common.limits import checked_name
from gof_tracker.common.options import (
    Assignments,
    Configuring,
    FileScoring,
    Judging,
    Names,
    Predicting,
    RankingOptions,
    Sampling,
    Selecting,
    check_keywords,
    listed_names,
    names,
    share,
)
from gof_tracker.evaluation.judging.requirements import requirement
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.evaluation.statistics.table import statistics_named
from gof_tracker.query import datasets, history, ranking, sql
from gof_tracker.query.asking import ask
from gof_tracker.query.columns import further_among
from gof_tracker.query.configuration import configuration
from gof_tracker.query.question import Question
from gof_tracker.query.references import resolve
from gof_tracker.results import records as r
from gof_tracker.results.rows import Rows
from gof_tracker.storage.database import Database, Location
from gof_tracker.storage.state import all_datasets, dataset_names
from gof_tracker.storage.workers import DaskWorkers, Workers

if TYPE_CHECKING:
    from gof_tracker.ingest.writer import Writer
    from gof_tracker.pictures.picture import Picture

T = TypeVar("T")


@overload
def score(
    data: Any = ..., *, censored: str = ..., columns: Names | None = ..., by: None = ..., **options: Unpack[FileScoring]
) -> r.Score: ...
@overload
def score(
    data: Any = ..., *, censored: str = ..., columns: Names | None = ..., by: Names, **options: Unpack[FileScoring]
) -> Rows[r.GroupScore]: ...
def score(
    data: Any = None,
    *,
    censored: str = "exclude",
    columns: Names | None = None,
    by: Names | None = None,
    **options: Unpack[FileScoring],
) -> r.Score | Rows[r.GroupScore]:
    """The statistics of a file or table, or of `observed=` and `predicted=` arrays. Uses no database."""
    from gof_tracker.ingest.score import score_input

    check_keywords(options, FileScoring)
    return score_input(data, censored, statistics_named(columns), by, options)


class Tracker:
    """A database of samples, runs and snapshots. Share it between threads, or pass it to other processes.

    `db` is a path or a postgresql:// URL; by default GOF_DB, else ./gof.db. `scheduler` is a Dask
    `Client` or a scheduler's address. Every refusal is a `GofError`, and writes nothing.
    """

    def __init__(self, db: Location | None = None, *, scheduler: Any = None) -> None:
        self._database = Database(db)
        self._scheduler = scheduler

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Tracker({self._database.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Tracker, (self._database.backend.location,)

    def close(self) -> None:
        self.__dict__.pop("_workers", Workers()).close()
        self._database.close()

    score = staticmethod(score)

    def add_samples(
        self,
        dataset: str,
        data: Any = None,
        *,
        replace: bool = False,
        at: When | None = None,
        **options: Unpack[Sampling],
    ) -> r.SamplesAdded:
        """Add samples from one or more paths, an array or a table, and re-score the versions whose pairs change."""
        from gof_tracker.ingest.add_samples import add_samples

        check_keywords(options, Sampling)
        return add_samples(self._database, self._workers, dataset, data, replace_stored=replace, at=at, options=options)

    def record(
        self,
        dataset: str,
        data: Any = None,
        *,
        model: str,
        version: str | int | None = None,
        params: Assignments | None = None,
        tags: Assignments | None = None,
        note: str | None = None,
        replace: bool = False,
        at: When | None = None,
        trained_until: When | None = None,
        **options: Unpack[Predicting],
    ) -> r.Recorded:
        """Store a run of one model and its snapshot. Observed values that come with it add samples."""
        from gof_tracker.ingest.record import RunOptions, record

        check_keywords(options, Predicting)
        given = RunOptions(model, version, params, note, replace, at, trained_until, tags)
        (recorded,) = record(self._database, self._workers, dataset, data, given, options)
        return recorded

    def record_many(
        self,
        dataset: str,
        data: Any,
        *,
        version: str | int | None = None,
        params: Assignments | None = None,
        tags: Assignments | None = None,
        note: str | None = None,
        replace: bool = False,
        at: When | None = None,
        trained_until: When | None = None,
        **options: Unpack[Predicting],
    ) -> Rows[r.Recorded]:
        """Store a run for each `predicted` column, every other numeric one, or each model of a model column.

        All go in one transaction.
        """
        from gof_tracker.ingest.record import RunOptions, record

        check_keywords(options, Predicting)
        if options.get("predicted") is None and options.get("model_column") in (None, "none"):
            options.setdefault("wide", True)
        given = RunOptions(None, version, params, note, replace, at, trained_until, tags)
        return Rows.of(r.Recorded, record(self._database, self._workers, dataset, data, given, options))

    def import_mlflow(
        self,
        dataset: str,
        uri: str | os.PathLike[str],
        *,
        experiment: str,
        artifact: str,
        model: str | None = None,
        **options: Unpack[Predicting],
    ) -> Rows[r.ImportedRun]:
        """Make a version of each finished MLflow run that has the artifact. Gives every run, oldest first."""
        from gof_tracker.ingest.mlflow.importing import MlflowImport

        check_keywords(options, Predicting)
        dataset, model = checked_name(dataset, "dataset"), None if model is None else checked_name(model, "model")
        job = MlflowImport(self._database, self._workers, dataset, PurePosixPath(artifact), model, options)
        return job.run(os.fspath(uri).strip(), experiment)

    def tag(self, dataset: str, version: str, tags: Assignments, *, at: When | None = None) -> Rows[r.Tag]:
        """Set tags of a version; an empty value removes one. Returns all that it has."""
        from gof_tracker.maintain.tagging import tag

        with self._writing(dataset, at) as writer:
            return tag(writer, version, tags)

    def configure(
        self, dataset: str, *, at: When | None = None, as_of: When | None = None, **settings: Unpack[Configuring]
    ) -> r.Configuration:
        """Show a dataset's settings, or change some and re-score."""
        check_keywords(settings, Configuring)
        if all(value is None for value in settings.values()):
            with self._ask(dataset, {"as_of": as_of}) as question:
                return configuration(question.state)
        if as_of is not None:
            raise GofError("--as-of shows earlier settings and cannot change them. To back-fill, use --at.")
        from gof_tracker.ingest.settings import changed_settings, configure

        with self._writing(dataset, at) as writer:
            n_rescored = configure(writer, changed_settings(writer.state.revision, settings))
        return configuration(writer.state, n_rescored)

    @overload
    def best(self, dataset: str, *, by: None = None, **options: Unpack[RankingOptions]) -> r.Best: ...
    @overload
    def best(self, dataset: str, *, by: Names, **options: Unpack[RankingOptions]) -> Rows[r.Best]: ...
    def best(
        self, dataset: str, *, by: Names | None = None, **options: Unpack[RankingOptions]
    ) -> r.Best | Rows[r.Best]:
        """The version with the lowest RMSE or, with `by`, that of each group."""
        with self._ask(dataset, options, by, RankingOptions) as question:
            return ranking.best_by_group(question) if question.selection.by else ranking.best(question)

    def leaderboard(
        self,
        dataset: Names,
        *,
        by: Names | None = None,
        top: int | None = None,
        ties: bool = False,
        full: bool = False,
        columns: Names | None = None,
        **options: Unpack[RankingOptions],
    ) -> Rows[Any]:
        """All versions as `Standing`s, ranked on the same samples, and then those that cannot be.

        `ties` fills in `tied`, and `full` the `sign_p_serial` that the acceptable ranges need. A list of several
        datasets gives `OverallStanding`s.
        """
        chosen, shown = _datasets(dataset), listed_names(columns, "--columns")
        if len(chosen) == 1:
            with self._ask(chosen[0], options, by, RankingOptions, further_among(shown)) as question:
                return ranking.leaderboard(question, top, ties, full, shown)
        if not chosen or ties or full or shown:
            raise GofError("Name one dataset for --ties, --full and --columns. `gof datasets --full` takes several.")
        check_keywords(options, RankingOptions)
        with self._database.read() as session:
            return datasets.overall_leaderboard(
                [ask(session, self._workers, each, options, by) for each in chosen], top
            )

    def history(
        self, dataset: str, *, model: Names | None = None, per: str | None = None, as_of: When | None = None
    ) -> Rows[r.HistoryEntry]:
        """Every snapshot, oldest first."""
        with self._ask(dataset, {"model": model, "per": per, "as_of": as_of}, None, RankingOptions) as question:
            return history.history(question)

    def timeline(
        self, dataset: str, *, by: Names | None = None, **options: Unpack[RankingOptions]
    ) -> Rows[r.TimelineEntry]:
        """Each change of winner, with its cause."""
        with self._ask(dataset, options, by, RankingOptions) as question:
            return history.timeline(question)

    @overload
    def show(
        self, dataset: str, version: str, *, by: None = ..., columns: Names | None = ..., **options: Unpack[Judging]
    ) -> r.VersionDetail: ...
    @overload
    def show(
        self, dataset: str, version: str, *, by: Names, columns: Names | None = ..., **options: Unpack[Judging]
    ) -> Rows[r.VersionDetail]: ...
    def show(
        self,
        dataset: str,
        version: str,
        *,
        by: Names | None = None,
        columns: Names | None = None,
        **options: Unpack[Judging],
    ) -> r.VersionDetail | Rows[r.VersionDetail]:
        """One version: its statistics on its own pairs, params, runs, and why samples are unpaired."""
        from gof_tracker.query.show import show

        with self._ask(dataset, options, by, Judging, statistics_named(columns)) as question:
            return _one_or_each(question, r.VersionDetail, show(question, resolve(question, version)))

    @overload
    def compare(self, dataset: str, a: str, b: str, *, by: None = None, **options: Unpack[Judging]) -> r.Comparison: ...
    @overload
    def compare(self, dataset: str, a: str, b: str, *, by: Names, **options: Unpack[Judging]) -> Rows[r.Comparison]: ...
    def compare(
        self, dataset: str, a: str, b: str, *, by: Names | None = None, **options: Unpack[Judging]
    ) -> r.Comparison | Rows[r.Comparison]:
        """Test whether two versions' errors differ, on the samples that both cover."""
        from gof_tracker.query.judging.compare import compare

        with self._ask(dataset, options, by, Judging) as question:
            return _one_or_each(question, r.Comparison, compare(question, resolve(question, a), resolve(question, b)))

    def check(
        self,
        dataset: str,
        version: str,
        *,
        require: Names | None = None,
        against: str | None = None,
        max_worse: str | float | None = None,
        allow_first: bool = False,
        min_coverage: str | float | None = None,
        by: Names | None = None,
        **options: Unpack[Judging],
    ) -> r.Checks:
        """A row for each criterion. The result is true only if all passed."""
        from gof_tracker.query.judging.check import check

        rules = [requirement(text) for text in names(require, "--require")]
        named = [rule.metric for rule in rules if rule.metric]
        with self._ask(dataset, options, by, Judging, named) as question:
            if min_coverage is not None:
                question.rank_by = replace(question.rank_by, min_coverage=share(min_coverage))
            return check(question, version, rules, against, max_worse, allow_first)

    def pairs(
        self, dataset: str, version: str, *, by: Names | None = None, **options: Unpack[Selecting]
    ) -> Rows[r.Pair]:
        """A version's pairs, with their errors."""
        from gof_tracker.query.pairs import pairs

        with self._ask(dataset, options, by) as question:
            return pairs(question, resolve(question, version))

    def datasets(
        self,
        dataset: Names | None = None,
        *,
        full: bool = False,
        by: Names | None = None,
        columns: Names | None = None,
        **options: Unpack[RankingOptions],
    ) -> Rows[Any]:
        """All datasets, or those named, each as a `DatasetSummary`; with `full`, each one's winner as a `Best`."""
        check_keywords(options, RankingOptions)
        given = [name for name, value in {**options, "by": by, "columns": columns}.items() if value]
        for name in [] if full else sorted(set(given) - {"per", "as_of"}):
            raise GofError(f"--{name.replace('_', '-')} goes with --full, the table of the datasets' winners.")
        with self._database.read() as session:
            chosen = _datasets(dataset) or dataset_names(session, clock.as_of(options.get("as_of")))
            questions = [ask(session, self._workers, each, options, by, statistics_named(columns)) for each in chosen]
            return datasets.winners(questions) if full else datasets.summaries(questions)

    def sql(self, query: str) -> Rows[dict[str, Any]]:
        """The rows of one read-only statement."""
        with self.stream_sql(query) as (header, rows):
            return Rows.from_tuples(dict, header, list(rows))

    def stream_sql(self, query: str) -> AbstractContextManager[tuple[list[str], Iterator[tuple[Any, ...]]]]:
        """As `sql`, for a result too large to hold: gives the column names and an iterator of rows."""
        return sql.stream(self._database, query)

    def report(
        self,
        dataset: str,
        output: str | os.PathLike[str] | None = None,
        *,
        log: bool = False,
        by: Names | None = None,
        **options: Unpack[RankingOptions],
    ) -> str:
        """One self-contained HTML page, written to `output` if that is given."""
        from gof_tracker.pictures.report import report

        with self._ask(dataset, options, by, RankingOptions) as question:
            return report(question, log, output)

    def plot(
        self,
        dataset: str,
        kind: str,
        output: str | os.PathLike[str] | None = None,
        *,
        version: str = "@best",
        log: bool = False,
        window: str | timedelta | None = None,
        by: Names | None = None,
        **options: Unpack[RankingOptions],
    ) -> "Picture":
        """A chart that displays in a notebook, written to `output` (.png, .svg or .pdf) if that is given."""
        from gof_tracker.pictures.plot import plot

        with self._ask(dataset, options, by, RankingOptions) as question:
            return plot(question, kind, version, log, window, output)

    def promote(
        self, dataset: str, version: str, *, alias: str = "production", at: When | None = None
    ) -> Rows[r.Promotion]:
        """Point an alias at a version. Returns its holders, oldest first."""
        from gof_tracker.maintain.lifecycle import promote

        with self._writing(dataset, at) as writer:
            return promote(writer, version, alias)

    def archive(self, dataset: str, version: str, *, at: When | None = None) -> r.Outcome:
        """Take a version out of the rankings. It is still re-scored."""
        from gof_tracker.maintain.lifecycle import set_archived

        with self._writing(dataset, at) as writer:
            return set_archived(writer, version, archive=True)

    def restore(self, dataset: str, version: str, *, at: When | None = None) -> r.Outcome:
        """Put an archived version back into the rankings."""
        from gof_tracker.maintain.lifecycle import set_archived

        with self._writing(dataset, at) as writer:
            return set_archived(writer, version, archive=False)

    def delete(self, dataset: str, version: str | None = None, *, all: bool = False, yes: bool = False) -> r.Outcome:
        """Remove a version, or with `all` the dataset, as if it had never been."""
        from gof_tracker.maintain.lifecycle import delete

        return delete(self._database, dataset.strip(), version, all, yes)

    def verify(self, *, rebuild: bool = False) -> Rows[r.Fault]:
        """What differs from a recomputation; empty if nothing does. `rebuild` first remakes the derived tables."""
        from gof_tracker.maintain import verify
        from gof_tracker.maintain.rebuild import rebuild as rebuild_derived

        if rebuild:
            with self._database.write(None) as session:
                rebuild_derived(session)
        with self._database.read() as session:
            states = all_datasets(session)
            return Rows.of(
                r.Fault, [fault for state in states for fault in verify.verify(session, self._workers, state)]
            )

    def copy(self, target: Location) -> r.Outcome:
        """Copy everything into an empty database of either kind."""
        from gof_tracker.maintain.moving import copy

        return copy(self._database, target)

    def upgrade(self) -> r.Outcome:
        """Migrate the schema to this release's. A SQLite file is backed up first."""
        from gof_tracker.maintain.moving import upgrade

        return upgrade(self._database)

    @cached_property
    def _workers(self) -> Workers:
        return Workers() if self._scheduler is None else DaskWorkers(self._database, self._scheduler)

    @contextmanager
    def _ask(
        self,
        dataset: str,
        options: Mapping[str, Any],
        by: Names | None = None,
        allowed: Any = Selecting,
        columns: Sequence[Statistic] = (),
    ) -> Iterator[Question]:
        check_keywords(options, allowed)
        with self._database.read() as session:
            yield ask(session, self._workers, dataset, cast(RankingOptions, options), by, columns)

    def _writing(self, dataset: str, at: When | None) -> AbstractContextManager["Writer"]:
        from gof_tracker.ingest.writer import writing

        return writing(self._database, self._workers, dataset.strip(), at)


def _datasets(given: Names | None) -> list[str]:
    return list(dict.fromkeys(names(given, "dataset")))


def _one_or_each(question: Question, record: type[T], found: list[T]) -> T | Rows[T]:
    return Rows.of(record, found, question.unit) if question.selection.by else found[0]
