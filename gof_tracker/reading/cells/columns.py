"""One column as Arrow holds it, and its cells as text."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.evaluation.arrays import Ints, Mask

Column = Any  # an Arrow array, chunked or not

MISSING = ("", "na", "n/a", "nan", "-nan", "#n/a", "#na", "null", "none", "<na>", "nat")
PADDING = " \t\r\n\x00\xa0\u2007\u202f\u200b\u3000\ufeff"
_GLANCE = 1000  # rows
_ENCODABLE = (pa.types.is_string, pa.types.is_integer, pa.types.is_float64, pa.types.is_temporal)


def cell_text(cell: object) -> str:
    """One spelling for a value, whichever library or file it comes from."""
    match cell:
        case str():
            return str(cell)
        case None:
            return ""
        case float() if cell != cell:
            return ""
        case float() if cell.is_integer() and abs(cell) < 1e16:
            return str(int(cell))
        case date() | time():
            return cell.isoformat()
        case timedelta() if cell >= timedelta(0):
            hours, rest = divmod(cell, timedelta(hours=1))
            return f"{hours:02}{str(timedelta(seconds=rest.total_seconds()))[1:]}"
        case Decimal():
            digits = f"{cell:f}"
            return digits.rstrip("0").rstrip(".") if "." in digits else digits
        case bytes():
            return cell.decode(errors="backslashreplace")
    return str(cell)


def column_of(cells: Iterable[Any]) -> Column:
    """Python values as a column: numbers if all are, else text."""
    values = list(cells)
    kinds = set(map(type, values))
    if any(issubclass(kind, str) for kind in kinds) and (kinds != {str} or "" in values):
        values = [None if isinstance(cell, str) and not cell else cell for cell in values]
        kinds = set(map(type, values))
    kinds.discard(type(None))
    if kinds and kinds <= {float, np.float64}:
        return pa.array(values, pa.float64())
    if kinds <= {str}:
        return pa.array(values, pa.string())
    has_commas = str in kinds and any(isinstance(cell, str) and "," in cell for cell in values)
    values = [_unmistakable(cell, has_commas) if isinstance(cell, float) else cell for cell in values]
    return pa.array(map(cell_text, values), pa.string())


def _unmistakable(number: float, beside_commas: bool) -> object:
    """A typed number must neither suggest a decimal mark to the text beside it nor pass for thousands."""
    sign, digits, exponent = Decimal(repr(float(number))).as_tuple()
    if number.is_integer() or not isinstance(exponent, int) or not (beside_commas or exponent == -3):
        return number
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type))


def mask_of(flags: Column) -> Mask:
    mask: Mask = flags.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def first(flags: Column | Mask) -> int:
    return int(np.argmax(flags if isinstance(flags, np.ndarray) else mask_of(flags)))


def whole(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def texts(column: Column) -> Column:
    """Any column as trimmed text, with null for an empty cell."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column.cast(pa.float64()))
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))).as_py():
            column = column.cast(pa.int64())
    if pa.types.is_decimal(column.type) and column.type.scale > 0:
        column = pa.array(map(cell_text, column.to_pylist()), pa.string())
    if pa.types.is_nested(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], pa.string())
    if not is_text(column):
        return column.cast(pa.string())
    if not is_bare_ascii(column):
        trimmed = pc.utf8_trim(column, PADDING)
        if pc.sum(pc.binary_length(trimmed)) != pc.sum(pc.binary_length(column)):  # else it would be held twice
            column = trimmed
    empty = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(empty, None, column) if pc.any(empty).as_py() else column


def is_bare_ascii(text: Column) -> bool:
    """Whether it has no space, control character or accent. Its bytes tell that far sooner than its cells."""
    for chunk in chunks_of(text):
        _, offsets, data = chunk.buffers()
        if len(chunk) and data is not None:
            start, end = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)[[0, -1]]
            codes = np.frombuffer(data, np.uint8)[start:end]
            if len(codes) and (codes.min() <= ord(" ") or codes.max() > ord("~")):
                return False
    return True


def chunks_of(column: Column) -> list[pa.Array]:
    return column.chunks if isinstance(column, pa.ChunkedArray) else [column]


def blanks(column: Column) -> Mask:
    if not is_text(column) and not column.null_count:
        return np.zeros(len(column), bool)
    return mask_of((texts(column) if is_text(column) else column).is_null())


def filled_texts(column: Column, missing: Sequence[str] = MISSING) -> Column:
    """As `texts`, with null also in place of these lower-case words, in any letter case."""
    text = texts(column)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(missing, pa.string())), None, text)


def distinct(column: Column) -> tuple[list[str], Ints]:
    """The column's different texts, and each row's position among them. An empty cell is ""."""
    values, of_row = column, slice(None)
    if any(test(column.type) for test in _ENCODABLE):  # a long file repeats few values, so each is spelled once
        encoded = whole(column.dictionary_encode(null_encoding="encode"))
        values, of_row = encoded.dictionary, encoded.indices.to_numpy()
    spelled = whole(texts(values)).fill_null("").dictionary_encode()
    return spelled.dictionary.to_pylist(), spelled.indices.to_numpy().astype(np.int64)[of_row]


def rows_where(column: Column, holds: Callable[[str], object]) -> Mask:
    """Asks once for each different text."""
    values, which = distinct(column)
    rows: Mask = np.fromiter(map(holds, values), bool)[which]
    return rows


def values_in(column: Column, rows: Mask) -> list[str]:
    """The different texts in these rows, without the words for a missing value."""
    values, which = distinct(column)
    return [values[code] for code in np.unique(which[rows]) if values[code].lower() not in MISSING]


def glance(column: Column) -> Column:
    """The first filled cells as text, which show what a column holds without the cost of reading it all."""
    cells = filled_texts(column[:_GLANCE]).drop_null()
    if not len(cells) and len(column) > _GLANCE:
        cells = filled_texts(column).drop_null()[:_GLANCE]
    return cells


def all_match(text: Column, pattern: str) -> bool:
    """Whether there are filled cells, and each is wholly this pattern."""
    return bool(pc.all(pc.match_substring_regex(text, f"^({pattern})$")).as_py())


def any_match(text: Column, pattern: str) -> bool:
    """Whether some cell has this pattern in it."""
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def joined(columns: Sequence[Column]) -> Column:
    """One after the other; as text, where their types differ."""
    kinds = {column.type for column in columns if column.null_count < len(column)} or {pa.string()}
    kind = kinds.pop() if len(kinds) == 1 else pa.string()
    alike = [column if column.type == kind else _as_text_or_empty(column, kind) for column in columns]
    return pa.chunked_array([chunk for column in alike for chunk in chunks_of(column)], kind)


def _as_text_or_empty(column: Column, kind: pa.DataType) -> Column:
    return pa.nulls(len(column), kind) if column.null_count == len(column) else texts(column)


def whole_numbers(column: Column) -> Ints | None:
    """None unless every cell is one."""
    if not pa.types.is_integer(column.type):
        column = texts(column)
        if not all_match(column, r"0|[1-9]\d{0,17}"):
            return None
        column = column.cast(pa.int64())
    return None if column.null_count or not len(column) else column.to_numpy(zero_copy_only=False)
