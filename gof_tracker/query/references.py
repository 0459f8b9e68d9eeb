"""What `ridge@3`, `ridge`, `@best` and `@production` stand for."""

from gof_tracker.common.errors import GofError, unknown
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.query.boards import boards
from gof_tracker.query.question import Question
from gof_tracker.query.reasons import nothing_to_rank
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import aliases, find_version, versions_at


def resolve(question: Question, reference: str, exact_for: str | None = None) -> Version:
    """With `exact_for`, a bare name cannot mean the model's newest version, which changes with every run."""
    session, state, reference = question.session, question.state, reference.strip()
    if reference == "@best":
        (board,) = boards(question.ungrouped(), top=1, only_challengers=True)
        if not board.ranked:
            raise nothing_to_rank(question.ungrouped())
        return board.ranked[0].version
    if reference.startswith("@"):
        holders = aliases(session, state)
        if (holder := holders.get(reference[1:])) is None:
            known = ["@best", *(f"@{alias}" for alias in holders)]
            raise GofError(f"{unknown('alias', reference, known, repr(state.name))} `gof promote` sets one.")
        return versions_at(session, state, [holder])[holder]
    if question.rank_by.per_model and find_version(session, state, reference, None):
        return _joined(question, reference)
    return named(session, state, reference, exact_for)


def _joined(question: Question, model: str) -> Version:
    versions = question.ranked_by(models=(model,)).versions_to_rank
    if not versions:
        raise GofError(f"Every version of {model!r} is archived. Name one as model@version, or use `gof restore`.")
    return versions[0]


def require_two(a: Version, b: Version) -> None:
    """A version is never worse than itself, so a gate would pass it whatever it predicts."""
    if set(a.members).isdisjoint(b.members):
        return
    if a.joined or b.joined:
        raise GofError(
            f"{a.label} would be compared with itself, as --per model joins all the versions of {a.model}."
            " Leave out --per model, and name two versions."
        )
    raise GofError(
        f"{a.label} would be compared with itself. A run joins the model's newest version unless it contradicts it;"
        " to keep a retrained model apart, record it with --version."
    )


def named(session: Session, state: State, reference: str, exact_for: str | None = None) -> Version:
    model, _, version = reference.strip().rpartition("@")
    if model and (found := find_version(session, state, model, version)):
        return found
    newest = find_version(session, state, reference.strip(), None)
    if newest and not exact_for:
        return newest
    if newest or (exact_for and reference.startswith("@")):
        example = newest.label if newest else "ridge@3"
        raise GofError(f"{exact_for} wants the version spelled out as model@version, such as {example}.")
    every = versions_at(session, state).values()
    known = [entry.label for entry in every] if model else dict.fromkeys(entry.model for entry in every)
    raise unknown("version" if model else "model", reference, known, repr(state.name))
