"""`check --allow-first`: the gate before there is anything in production."""

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import listing
from gof_tracker.query.question import Question
from gof_tracker.storage.versions import aliases

FIRST_DEPLOYMENT = (
    "This is the first deployment: there is no @production yet, so it was compared with no other version."
)


def is_first_deployment(question: Question, against: str | None) -> bool:
    """A mistyped alias, here or in `promote`, must not look like one that is yet to be set."""
    if (against or "").strip() != "@production":
        raise GofError("--allow-first goes only with --against @production. Check the alias, or leave it out.")
    held = aliases(question.session, question.state)
    if held and "production" not in held:
        raise GofError(
            f"{question.state.name!r} has no @production, but has {listing(f'@{alias}' for alias in held)}, so this may"
            " not be its first deployment. Check the version without --against, and then run `gof promote`."
        )
    return not held
