"""Store one run: choose its version, keep what is new, and score it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Predictions, comparable, current_predictions, find
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.ingest.rescore import extended, margin, scored, unpaired
from gof_tracker.ingest.writer import Writer
from gof_tracker.standings.upkeep import rank_all, rank_newcomer
from gof_tracker.storage import series, versions
from gof_tracker.storage.snapshots import add_snapshots, entrants_at
from gof_tracker.storage.versions import Version, number_in
from gof_tracker.words import counted


@dataclass(frozen=True)
class Run:
    model: str
    version: str | None
    params: dict[str, str]
    equation: str | None
    details: dict[str, Any]  # the note and the provenance
    replace: bool


@dataclass(frozen=True)
class Stored:
    version: Version
    entrant: Entrant
    outcome: str
    reason: str | None = None  # why it did not join the newest version


def store_run(writer: Writer, run: Run, delivered: Predictions) -> Stored:
    """In `delivered`, NaN withdraws a stored prediction."""
    session, state = writer.session, writer.state
    version = versions.find_version(session, state, run.model, run.version)
    if version is None:
        return _start_version(writer, run, delivered, None)
    params, equation = versions.definitions(session, state, [version.id])[version.id]
    other_params = not all(_same(value, params.get(name)) for name, value in run.params.items())
    other_equation = run.equation is not None and run.equation.replace(" ", "") != (equation or "").replace(" ", "")
    objection = "has other params" if other_params else "has another equation" if other_equation else None
    if objection and run.version is None:
        return _start_version(writer, run, delivered, f"{version.label} {objection}")

    window = series.window_of(delivered, 2 * margin(state.revision))
    held = series.predictions_at(session, state, version.id, window)
    known, at = find(*comparable(delivered, held))
    differs = np.zeros(len(delivered), bool)
    differs[known] = delivered.value[known] != held.value[at]
    if differs.any():
        objection = f"has other values for {counted(int(differs.sum()), 'prediction')}"
    if objection and run.version is None:
        return _start_version(writer, run, delivered, f"{version.label} {objection}")
    if objection and not run.replace:
        raise GofError(
            f"{version.label} {objection}. Use --replace to change it, or leave out --version for a new one."
        )

    news = delivered[differs | (~known & ~np.isnan(delivered.value))]
    (entrant,) = entrants_at(session, state, [version.id])
    if not len(news) and not objection:
        return Stored(version, entrant, "unchanged")
    keeps_equation = not other_equation and (run.equation is not None or not differs.any())
    run = replace(
        run, params=run.params if other_params else params, equation=equation if keeps_equation else run.equation
    )
    _append(writer, run, version, news)
    return Stored(version, _rescored(writer, entrant, held, news), "replaced" if objection else "extended")


def _same(given: str, stored: str | None) -> bool:
    """1 and 1.0 are one value, but long integers such as seeds are compared digit by digit."""
    if given == stored or stored is None or (given.isdigit() and stored.isdigit()):
        return given == stored
    return number_in(given) is not None and number_in(given) == number_in(stored)


def _append(writer: Writer, run: Run, version: Version, news: Predictions) -> None:
    state = writer.append("run", version=version.id)
    versions.add_run(
        writer.session, state, version.id, run.params, n_predictions=len(news), equation=run.equation, **run.details
    )
    series.PREDICTIONS.add(writer.session, version.id, state.event, news)


def _start_version(writer: Writer, run: Run, delivered: Predictions, reason: str | None) -> Stored:
    session, revision = writer.session, writer.state.revision
    predictions = current_predictions([delivered])
    if not len(predictions):
        raise GofError(f"There are no predictions for {run.model!r}. To withdraw stored ones, name their --version.")
    window = series.window_of(predictions, margin(revision))
    pairs = scored(series.samples_at(session, writer.state, window), predictions, revision)
    version = versions.add_version(session, writer.state, run.model, run.version, writer.at)
    _append(writer, run, version, predictions)
    if not revision.settings.exact:
        series.store_matches(session, version.id, pairs.number, pairs.predicted, replace=False)
    entrant = extended(unpaired(version.id), pairs)
    entrant = entrant._replace(stored=entrant.statistics())
    add_snapshots(session, writer.state, [entrant])
    rank_newcomer(session, writer.state, version, entrant)
    return Stored(version, entrant, "new", reason)


def _rescored(writer: Writer, entrant: Entrant, held: Predictions, news: Predictions) -> Entrant:
    """Where the run only adds pairs, the rest of the version is not read."""
    session, state = writer.session, writer.state
    samples = series.samples_at(session, state, series.window_of(news, margin(state.revision)))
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
    entrant = extended(unpaired(entrant.id) if afresh else entrant, pairs)
    add_snapshots(session, state, [entrant])
    rank_all(session, state, "run")
    return entrant
