"""Store one run: keep what is new to its version, and score it."""

from dataclasses import dataclass, replace

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Predictions, current_predictions
from gof_tracker.evaluation.pairing.pair import numbered_pairs, reach
from gof_tracker.evaluation.params import params_digest
from gof_tracker.evaluation.ranking.entrant import Entrant, Version
from gof_tracker.evaluation.ranking.snapshot import with_pairs
from gof_tracker.ingest.runs.joining import Fit, NewRun, choose_version
from gof_tracker.ingest.runs.tags import set_tags
from gof_tracker.ingest.snapshots.pairs_view import Rescored, rescored, store_pairs
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.predictions import add_predictions, predictions_at
from gof_tracker.storage.runs import Definition, add_run, has_note, index_params
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.training import add_training
from gof_tracker.storage.versions import add_version


@dataclass(frozen=True)
class Stored:
    entrant: Entrant  # the version's latest snapshot
    outcome: str
    reason: str | None = None  # why it joined no version
    only_notes: bool = False  # the run is stored for its note alone
    n_tags: int = 0  # that it changed


def store_run(writer: Writer, run: NewRun, delivered: Predictions) -> Stored:
    """In `delivered`, NaN withdraws a stored prediction."""
    stored = _store(writer, run, delivered)
    return replace(stored, n_tags=set_tags(writer, stored.entrant.version, run.tags))


def _store(writer: Writer, run: NewRun, delivered: Predictions) -> Stored:
    fit = choose_version(writer, run, delivered)
    if not isinstance(fit, Fit):
        return Stored(_start_version(writer, run, delivered), "new", reason=fit)
    (entrant,) = entrants_at(writer.session, writer.state, [fit.version.id])
    if not len(fit.news) and not fit.objection:
        return Stored(entrant, "unchanged", only_notes=_keep_new_note(writer, run, fit))
    added = None if fit.moves_training else _added(writer, entrant, fit)  # before its chunks are merged
    _append(writer, fit.version, fit.news)
    if fit.objection:
        index_params(writer.session, fit.version.id, fit.definition.params)
    if fit.moves_training:
        add_training(writer.session, writer.state, fit.version.id, fit.trained_until)
    if added is None or len(added.pairs_to_store):
        entrant = _snapshot(writer, added or _afresh(writer, entrant.version, fit.trained_until))
    add_run(writer.session, writer.state, fit.version.id, fit.definition, run.origin(), len(fit.news))
    return Stored(entrant, "replaced" if fit.objection else "extended")


def _keep_new_note(writer: Writer, run: NewRun, fit: Fit) -> bool:
    if not run.note or has_note(writer.session, fit.version.id, run.note):
        return False
    state = writer.append("run", version=fit.version.id)
    add_run(writer.session, state, fit.version.id, fit.definition, run.origin(), n_predictions=0)
    return True


def _start_version(writer: Writer, run: NewRun, delivered: Predictions) -> Entrant:
    session, settings, predictions = writer.session, writer.state.settings, current_predictions([delivered])
    if not len(predictions):
        raise GofError(f"There are no predictions for {run.model!r}. To withdraw stored ones, name their --version.")
    definition = Definition(run.params_after({}), run.equation)
    version = add_version(session, writer.state, run.model, run.version, params_digest(definition.params), writer.at)
    writer.started.append(version.id)
    _append(writer, version, predictions)
    if (trained_until := run.trained_until_after(None, writer.state)) is not None:
        add_training(session, writer.state, version.id, trained_until)
    samples = samples_at(session, writer.state, predictions.span().widened(reach(settings)))
    pairs = numbered_pairs(samples, predictions, settings, trained_until)
    snapshot = _snapshot(writer, rescored(writer.state, with_pairs(Entrant(version), pairs), pairs, samples))
    add_run(session, writer.state, version.id, definition, run.origin(), len(predictions))
    return snapshot


def _append(writer: Writer, version: Version, news: Predictions) -> None:
    state = writer.append("run", version=version.id)
    add_predictions(writer.session, state, version.id, news)


def _added(writer: Writer, entrant: Entrant, fit: Fit) -> Rescored | None:
    """None unless the run only adds pairs, if any. The rest of the version is then not read."""
    session, state, settings, until = writer.session, writer.state, writer.state.settings, fit.trained_until
    samples = samples_at(session, state, fit.news.span().widened(reach(settings)))
    earlier = numbered_pairs(samples, fit.held, settings, until)
    added = numbered_pairs(samples, current_predictions([fit.held, fit.news]), settings, until).beyond(earlier)
    if added is None:
        return None
    return rescored(state, with_pairs(entrant, added, earlier), added, samples)


def _afresh(writer: Writer, version: Version, trained_until: int | None) -> Rescored:
    session, state = writer.session, writer.state
    samples, predictions = samples_at(session, state), predictions_at(session, state, version.id)
    pairs = numbered_pairs(samples, predictions, state.settings, trained_until)
    return rescored(state, with_pairs(Entrant(version), pairs), pairs, samples)._replace(replaces_stored=True)


def _snapshot(writer: Writer, result: Rescored) -> Entrant:
    (snapshot,) = writer.add_snapshots(store_pairs(writer.session, writer.state, [result]))
    return snapshot
