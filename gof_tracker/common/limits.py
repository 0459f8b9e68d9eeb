"""Stated limits. Past one, the request is refused before any real work."""

from gof_tracker.common.errors import GofError

ROWS = 50_000_000  # in one input
INPUT_BYTES = 2 * 1024**3  # after decompression
SHEET_CELLS = 50_000_000  # the used range of a worksheet
COLUMNS = 20_000
NAME_LENGTH = 200  # datasets, models, versions, aliases, param names, units
LABEL_LENGTH = 600  # ids, sites, and a sample's attributes together
TEXT_LENGTH = 10_000  # notes and param values
PARAMS = 1_000
EQUATION_LENGTH = 2_000
PAIRWISE_VERSIONS = 500  # each may be scored against every other
TIE_VERSIONS = 2_000  # the confidence set weighs every pair of versions


def at_most(found: int, limit: int, what: str, remedy: str) -> None:
    if found > limit:
        raise GofError(f"{what} is past the limit of {limit:,}. {remedy}")


def checked_text(text: str, what: str, limit: int = TEXT_LENGTH) -> str:
    at_most(len(text), limit, f"The length of the {what}", "Shorten it.")
    if "\x00" in text or text != text.encode(errors="replace").decode():
        raise GofError(f"The {what} {text!r} holds a character that cannot be stored. Remove it.")
    return text


def checked_name(name: object, what: str) -> str:
    if name is None or not str(name).strip():
        raise GofError(f"The {what} is empty. Give it a name.")
    return checked_text(str(name).strip(), what, NAME_LENGTH)


def check_input_size(size: int, name: str) -> None:
    at_most(size, INPUT_BYTES, f"The unpacked size of {name} in bytes", "Deliver it in parts.")
