"""Numbers, however they are spelled."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Reading, several
from gof_tracker.evaluation.arrays import ABOVE, BELOW, Floats, Ints
from gof_tracker.reading.agencies import NON_DETECT, RDB_MISSING
from gof_tracker.reading.cells import codes
from gof_tracker.reading.cells.columns import MISSING, Column, any_match, filled_texts, first, is_text, mask_of, texts
from gof_tracker.reading.names import role_of
from gof_tracker.reading.table import Table

_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_OTHER_MARK = {".": ",", ",": "."}
_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"
_GROUPING = " \xa0\u202f\u2009'\u2019"
_NUMBER_LIKE = re.compile(rf"(?i:{NON_DETECT}|<\w+)|[<>≤≥]?=?\s*[-+\u2212]?[.,]?\d[\d.,{_GROUPING}]*([eE][+-]?\d+)?-?")


def _between_thousands(mark: str) -> str:
    return f"[{_OTHER_MARK[mark]}{_GROUPING}]"


def _fits(text: Column, mark: str) -> Column:
    """Which cells are numbers with this decimal mark."""
    integer = rf"(\d+|[1-9]\d{{0,2}}({_between_thousands(mark)}\d{{3}})+)"
    return pc.match_substring_regex(text, rf"^[+-]?({integer}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$")


def _marks_shown(text: Column) -> set[str]:
    """The decimal marks that some value needs in order to be a number."""
    point, comma = _fits(text, "."), _fits(text, ",")
    needs = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
    return {mark for mark, rows in needs.items() if pc.any(rows).as_py()}


def is_number_like(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell))


def looks_numeric(column: Column) -> bool:
    """Whether most of the filled cells are numbers or non-detects, judged on an even sample of them."""
    if not is_text(column):
        numeric = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
        return any(test(column.type) for test in numeric) and column.null_count < len(column)
    filled = filled_texts(column, MISSING + RDB_MISSING).drop_null()
    cells = filled.take(np.arange(0, len(filled), len(filled) // 200 + 1)).to_pylist()
    return bool(cells) and 2 * len(list(filter(is_number_like, cells))) >= len(cells)


def is_words(column: Column) -> bool:
    """Whether the column has filled cells, and none of them even starts like a number."""
    if not is_text(column):
        return column.null_count < len(column) and not looks_numeric(column)
    if looks_numeric(column):
        return False
    filled = filled_texts(column, MISSING + RDB_MISSING).drop_null()
    return len(filled) > 0 and not any_match(filled, r"^\W{0,3}\d")


def declared_missing(options: Reading) -> list[str]:
    return [str(code).strip().lower() for code in several(options.get("missing"))]


@dataclass
class Numbers:
    """Reads the numeric columns of one table. A missing value is NaN."""

    table: Table
    options: Reading
    value_columns: Collection[str] = ()

    def plain(self, name: str) -> Floats:
        values, censored = self._read(name, are_observed=False)
        if censored is not None and censored.any():
            raise self.table.fault(
                first(censored != 0), name, "is censored, which only a sample can be. Give a number."
            )
        return values

    def with_censoring(self, name: str) -> tuple[Floats, Ints | None]:
        return self._read(name, are_observed=True)

    def _read(self, name: str, are_observed: bool) -> tuple[Floats, Ints | None]:
        column, censored = self.table.columns[name], None
        if is_text(column):
            column, censored = self._parse(name)
        elif not looks_numeric(column) and column.null_count < len(column):
            raise self.table.fault(first(column.is_valid()), name, "is not a number. Name the column that has them.")
        elif pa.types.is_decimal(column.type):
            column = column.cast(pa.string())  # Arrow's own conversion can miss the nearest float
        values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return self._without_codes(name, values, are_observed), censored

    def _without_codes(self, name: str, values: Floats, are_observed: bool) -> Floats:
        declared = declared_missing(self.options)
        if numbers := [float(code) for code in declared if re.fullmatch(_PLAIN, code)]:
            values = np.where(np.isin(values, codes.with_float32(numbers)), np.nan, values)
        low, high = float(np.fmin.reduce(values, initial=0.0)), float(np.fmax.reduce(values, initial=0.0))
        if np.isinf(low) or np.isinf(high):
            raise self.table.fault(first(np.isinf(values)), name, "is infinite. Correct it, or leave the cell empty.")
        if "none" not in declared and (code := codes.probable_code(values, low, high, are_observed)) is not None:
            raise self.table.fault(
                first(values == code),
                name,
                f"looks like a code for a missing value. Skip it with --missing={codes.as_typed(code)},"
                " or keep it as a number with --missing none.",
            )
        return values

    def _parse(self, name: str) -> tuple[Column, Ints | None]:
        words = (*MISSING, *declared_missing(self.options), *(RDB_MISSING if self.table.is_rdb else ()))
        text = filled_texts(self.table.columns[name], words)
        censored = None
        if any_match(text, "[^-+.,0-9eE]|^[eE]|-$"):
            below, above = (mask_of(pc.match_substring_regex(text, signs)) for signs in ("^[<≤]", "^[>≥]"))
            censored = np.select([below, above], [BELOW, ABOVE], 0)
            text = self._bare(text)
        mark = self._decimal_mark(name, text)
        if not pc.all(fits := _fits(text, mark), min_count=0).as_py():
            row = first(pc.invert(fits))
            other = _fits(text[row : row + 1], _OTHER_MARK[mark])[0].as_py()
            problem = f"does not have the decimal mark {mark!r} of the others" if other else "is not a number"
            raise self.table.fault(row, name, f"{problem}. Correct it, or skip such cells with --missing VALUE.")
        text = pc.replace_substring_regex(text, _between_thousands(mark), "")
        return pc.replace_substring(text, ",", ".") if mark == "," else text, censored

    def _bare(self, text: Column) -> Column:
        """Without a censoring sign or RDB's mark for an estimate, and with a plain minus in front."""
        text = pc.replace_substring_regex(text, rf"^([<>≤≥]=?{'|E' if self.table.is_rdb else ''})\s*", "")
        return pc.replace_substring_regex(pc.replace_substring(text, "\u2212", "-"), r"^([\d.,]+)-$", r"-\1")

    def _decimal_mark(self, name: str, text: Column) -> str:
        if (given := self.options.get("decimal")) is not None:
            if given.strip().lower() not in _MARKS:
                raise GofError(f"--decimal {given!r} is not a decimal mark. Give '.' or ','.")
            return _MARKS[given.strip().lower()]
        if not any_match(text, "[.,]"):
            return "."
        # A value such as 1,234 is read as its column's other values are, else as the other value columns.
        shown = _marks_shown(text) or self._marks_in_values
        commas = pc.and_(pc.match_substring(text, ","), _fits(text, ","))
        unsure = commas
        if not shown:
            shown = self._marks_in_table
            if shown == {","} and not pc.any(commas).as_py():  # too weak a sign to make 1.234 a thousand
                shown, unsure = set(), pc.match_substring(text, ".")
        if len(shown) == 1:
            return next(iter(shown))
        if pc.any(unsure).as_py():
            problem = "has another decimal mark than other values" if shown else "can be read in two ways"
            raise self.table.fault(first(unsure), name, f"{problem}. Say which it is with --decimal , or --decimal .")
        return "."

    @cached_property
    def _marks_in_values(self) -> set[str]:
        return self._marks_in(self.value_columns)

    @cached_property
    def _marks_in_table(self) -> set[str]:
        return self._marks_in(name for name in self.table.columns if role_of(name) not in ("id", "site"))

    def _marks_in(self, names: Iterable[str]) -> set[str]:
        columns = [self.table.columns[name] for name in names]
        return {mark for column in columns if is_text(column) for mark in _marks_shown(self._bare(texts(column)))}
