"""The one exception that users meet."""

import difflib
from collections.abc import Iterable

from gof_tracker.common.words import listing, without_passwords


class GofError(Exception):
    """A request that cannot be met. The message gives the cause and the remedy; nothing was written."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


def nearest(name: str, known: Iterable[str]) -> str | None:
    spelled = {choice.casefold(): choice for choice in known}
    close = difflib.get_close_matches(name.casefold(), spelled, n=1, cutoff=0.7)
    return spelled[close[0]] if close else None


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> GofError:
    """The error for a mistyped name, with the nearest real one."""
    choices = list(known)
    if close := nearest(name, choices):
        advice = f"Did you mean {close!r}?"
    else:
        advice = f"Choose from {listing(choices, most=24)}." if choices else "There are none yet."
    return GofError(f"There is no {kind} {name!r}{f' in {where}' if where else ''}. {advice}")
