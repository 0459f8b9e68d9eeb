"""The one exception that users meet."""

import difflib
from collections.abc import Iterable

from gof_tracker.words import listing, without_passwords


class GofError(Exception):
    """A request that cannot be met. The message gives the cause and the remedy; nothing was written."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> GofError:
    """The error for a mistyped name, with the nearest real one."""
    spelled = {choice.casefold(): choice for choice in known}
    close = difflib.get_close_matches(name.casefold(), spelled, n=1, cutoff=0.7)
    if close:
        advice = f"Did you mean {spelled[close[0]]!r}?"
    else:
        advice = f"Choose from {listing(spelled.values(), most=24)}." if spelled else "There are none yet."
    return GofError(f"There is no {kind} {name!r}{f' in {where}' if where else ''}. {advice}")
