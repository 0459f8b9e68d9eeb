"""Store one run: keep what is new to its version, and score it."""

from dataclasses import dataclass

from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Predictions, current_predictions
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.pairing import reach
from gof_tracker.evaluation.statistics import Moments
from gof_tracker.ingest.joining import Fit, Run, choose_version
from gof_tracker.ingest.matching import require_chosen_match
from gof_tracker.ingest.rescore import extended, scored
from gof_tracker.ingest.writer import Writer
from gof_tracker.standings.upkeep import add_newcomer, rank_all
from gof_tracker.storage import series, versions
from gof_tracker.storage.snapshots import add_snapshots, entrants_at
from gof_tracker.storage.versions import Definition, Version


@dataclass(frozen=True)
class Stored:
    version: Version
    entrant: Entrant
    outcome: str
    reason: str | None = None  # why it joined no version


def store_run(writer: Writer, run: Run, delivered: Predictions) -> Stored:
    """In `delivered`, NaN withdraws a stored prediction."""
    fit = choose_version(writer, run, delivered)
    if not isinstance(fit, Fit):
        return _start_version(writer, run, delivered, reason=fit)
    (entrant,) = entrants_at(writer.session, writer.state, [fit.version.id])
    if not len(fit.news) and not fit.objection:
        return Stored(fit.version, entrant, "unchanged")
    _append(writer, run, fit.version, fit.definition, fit.news)
    if fit.objection:
        versions.index_params(writer.session, fit.version.id, fit.definition.params)
    entrant = _rescored(writer, entrant, fit.held, fit.news)
    return Stored(fit.version, entrant, "replaced" if fit.objection else "extended")


def _append(writer: Writer, run: Run, version: Version, definition: Definition, news: Predictions) -> None:
    session, state = writer.session, writer.append("run", version=version.id)
    params, equation = definition
    versions.add_run(session, state, version.id, params, n_predictions=len(news), equation=equation, **run.details)
    series.PREDICTIONS.add(session, version.id, state.event, news)
    require_chosen_match(writer, news, version.id)


def _start_version(writer: Writer, run: Run, delivered: Predictions, reason: str | None) -> Stored:
    session, revision = writer.session, writer.state.revision
    predictions = current_predictions([delivered])
    if not len(predictions):
        raise GofError(f"There are no predictions for {run.model!r}. To withdraw stored ones, name their --version.")
    window = series.window_of(predictions, reach(revision.settings))
    pairs = scored(series.samples_at(session, writer.state, window), predictions, revision)
    definition = Definition(run.params_after({}), run.equation)
    version = versions.add_version(session, writer.state, run.model, run.version, definition.params, writer.at)
    _append(writer, run, version, definition, predictions)
    if not revision.settings.exact:
        series.store_matches(session, version.id, pairs.number, pairs.predicted, replace=False)
    entrant = extended(Entrant(version.id, version.model, Moments(), 0), pairs)
    entrant = entrant._replace(stored=entrant.statistics())
    add_snapshots(session, writer.state, [entrant])
    add_newcomer(session, writer.state, entrant)
    return Stored(version, entrant, "new", reason)


def _rescored(writer: Writer, entrant: Entrant, held: Predictions, news: Predictions) -> Entrant:
    """Where the run only adds pairs, the rest of the version is not read."""
    session, state = writer.session, writer.state
    samples = series.samples_at(session, state, series.window_of(news, reach(state.settings)))
    earlier = scored(samples, held, state.revision)
    pairs = scored(samples, current_predictions([held, news]), state.revision).beyond(earlier)
    afresh = pairs is None
    if pairs is None:
        pairs = scored(
            series.samples_at(session, state), series.predictions_at(session, state, entrant.id), state.revision
        )
    elif not len(pairs):
        return entrant
    if not state.settings.exact:
        series.store_matches(session, entrant.id, pairs.number, pairs.predicted, replace=afresh)
    entrant = extended(entrant.without_pairs() if afresh else entrant, pairs)
    add_snapshots(session, state, [entrant])
    rank_all(session, state, "run")
    return entrant
