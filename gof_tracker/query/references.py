"""What `ridge@3`, `ridge`, `@best` and `@production` stand for."""

from gof_tracker.errors import GofError, unknown
from gof_tracker.query.question import Question
from gof_tracker.query.ranking import boards, nothing_to_rank
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import Version, aliases, find_version, versions_at


def resolve(question: Question, reference: str, exact_for: str | None = None) -> Version:
    """With `exact_for`, a bare model name is refused: its newest version changes with every run."""
    session, state, reference = question.session, question.state, reference.strip()
    if reference == "@best":
        (board,) = boards(question.ungrouped(), top=1, only_challengers=True)
        if not board.ranked:
            raise nothing_to_rank(question)
        return board.ranked[0].version
    if reference.startswith("@"):
        holders = aliases(session, state)
        if (holder := holders.get(reference[1:])) is None:
            known = ["@best", *(f"@{alias}" for alias in holders)]
            raise GofError(f"{unknown('alias', reference, known, repr(state.name))} `gof promote` sets one.")
        return versions_at(session, state, [holder])[holder]
    return named(session, state, reference, exact_for)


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
