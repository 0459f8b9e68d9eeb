"""Which version a run goes to: one that it fits, or a new one."""

from collections.abc import Callable
from dataclasses import dataclass

from gof_tracker.common.clock import When
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Predictions
from gof_tracker.evaluation.pairing.pair import reach
from gof_tracker.evaluation.params import differing_params, same_params
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.ingest.runs.difference import prediction_difference
from gof_tracker.ingest.runs.training import training_end
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.predictions import predictions_at
from gof_tracker.storage.runs import Definition, Origin, definition_of, find_by_params
from gof_tracker.storage.state import State
from gof_tracker.storage.training import trained_until
from gof_tracker.storage.versions import find_version

_NAMED_PARAMS = 3
_GLANCE = 1_000


@dataclass(frozen=True)
class NewRun:
    model: str
    version: str | None
    params: dict[str, str]
    equation: str | None
    origin: Callable[[], Origin]  # waits for git
    replace: bool
    trained_until: When | None
    note: str | None  # the origin's
    tags: dict[str, str]

    @property
    def corrects(self) -> bool:
        """Whether it may change what is stored. An empty prediction or param then removes the stored one."""
        return self.replace and self.version is not None

    def params_after(self, stored: dict[str, str]) -> dict[str, str]:
        removed = {name for name, value in self.params.items() if not value and self.corrects}
        return {name: value for name, value in (stored | self.params).items() if name not in removed}

    def trained_until_after(self, stored: int | None, state: State) -> int | None:
        return stored if self.trained_until is None else training_end(self.trained_until, state)


@dataclass(frozen=True)
class Fit:
    """A run beside a stored version."""

    version: Version
    definition: Definition  # the version's, if it takes the run
    held: Predictions  # the version's, around the run
    news: Predictions  # what the run adds, changes or withdraws
    objection: str | None  # what the run contradicts
    trained_until: int | None  # the version's, if it takes the run
    moves_training: bool


def choose_version(writer: Writer, run: NewRun, delivered: Predictions) -> Fit | str | None:
    """The version that takes the run; or, if it starts one, why it joins none of those that there are."""
    session, state = writer.session, writer.state
    newest = find_version(session, state, run.model, run.version)
    if newest is None:
        return None
    definition = definition_of(session, state, newest)
    if run.version is not None:
        fit = _fit(writer, run, newest, definition, delivered)
        if fit.objection and not run.replace:
            raise GofError(f"{newest.label} {fit.objection}. Use --replace to change it, or give another --version.")
        return fit
    if not run.params or same_params(run.params, definition.params):
        # A large run that contradicts the version usually does so from its start, and the rest need not be read.
        if len(delivered) > 100 * _GLANCE and _fit(writer, run, newest, definition, delivered[:_GLANCE]).objection:
            return f"it contradicts {newest.label}"
        fit = _fit(writer, run, newest, definition, delivered)
    else:
        unlike = f"{newest.label} {_other_params(definition.params, run.params)}"
        if (older := find_by_params(session, state, run.model, run.params)) is None:
            return unlike
        fit = _fit(writer, run, *older, delivered)
        if not fit.objection and not len(fit.news):  # going back to earlier params is a step in the model's history
            return f"it adds nothing to {fit.version.label}, and {unlike}"
    return f"{fit.version.label} {fit.objection}" if fit.objection else fit


def _fit(writer: Writer, run: NewRun, version: Version, stored: Definition, delivered: Predictions) -> Fit:
    around = delivered.span().widened(2 * reach(writer.state.settings))
    held = predictions_at(writer.session, writer.state, version.id, around)
    news, n_contradicted = prediction_difference(delivered, held, run.corrects)

    params, equation = stored.params, stored.equation
    objections = []
    if not same_params(params, after := run.params_after(params)):
        objections.append(_other_params(params, after))
        params = after
    if run.equation is not None and run.equation.replace(" ", "") != (equation or "").replace(" ", ""):
        objections.append("has another equation")
        equation = run.equation
    was_until = trained_until(writer.session, writer.state, version.members)
    if (until := run.trained_until_after(was_until, writer.state)) != was_until:
        end = None if was_until is None else writer.state.revision.end_text(was_until)
        objections.append(f"was trained until {end}" if end else "has no training period")
    if n_contradicted:
        objections.append(f"has other values for {counted(n_contradicted, 'prediction')}")
        equation = run.equation  # the stored one no longer gives them
    objection = next(iter(objections), None)
    return Fit(version, Definition(params, equation), held, news, objection, until, until != was_until)


def _other_params(stored: dict[str, str], given: dict[str, str]) -> str:
    def spelled(params: dict[str, str], name: str) -> str:
        return f"{name}={params[name][:40]}" if name in params else f"no {name}"

    names = differing_params(stored, given)
    ours, theirs = (", ".join(spelled(params, name) for name in names[:_NAMED_PARAMS]) for params in (stored, given))
    more = f", and {len(names) - _NAMED_PARAMS:,} more differ" if len(names) > _NAMED_PARAMS else ""
    return f"has other params ({ours}, where this run has {theirs}{more})"
