"""How results behave: as typed records, as tables, and in a notebook."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from datetime import datetime
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from gof_tracker.common.clock import iso
from gof_tracker.common.words import printable, rounded

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

_PREVIEW = 30
_BATCH = 65_536
_NUMBERS = (int, float)


def cell_text(value: object) -> str:
    """A value for reading, rounded and safe to print."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or isinstance(value, _NUMBERS):
        return rounded(value)
    if isinstance(value, datetime):
        return iso(value.replace(microsecond=0)).replace("T", " ")
    if isinstance(value, Mapping):
        return printable(", ".join(f"{name}={item}" for name, item in value.items()))
    return printable(str(value))


def _html_cell(value: object) -> str:
    return value._repr_html_() if isinstance(value, Rows | Record) else html.escape(cell_text(value))


def _html_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    head = "".join(f"<th>{html.escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{_html_cell(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


class Record:
    """Base of the result dataclasses. A field whose default is None is part of a result only where it applies."""

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in field_names(self)}
        optional = _optional_fields(self)
        return _spread({name: value for name, value in values.items() if value is not None or name not in optional})

    def _repr_html_(self) -> str:
        return _html_table([type(self).__name__, ""], self.to_dict().items())


@dataclass
class WithFurther(Record):
    """A result that also has whatever else was asked for, such as `mase` or `skill`, under those names."""

    further: dict[str, float | None] = field(default_factory=dict, kw_only=True)
    scoring: str | None = field(default=None, kw_only=True)  # in words, the scoring options that were used

    def __getattr__(self, name: str) -> float | None:
        further: dict[str, float | None] = self.__dict__.get("further", {})
        if name not in further:
            raise AttributeError(f"{type(self).__name__} has no {name!r}. Further statistics are there when named.")
        return further[name]


def _spread(values: dict[str, Any]) -> dict[str, Any]:
    """With the further values at the end, in place of their dict."""
    further = values.pop("further", {})
    scoring = {"scoring": values.pop("scoring")} if "scoring" in values else {}
    return {**values, **further, **scoring}


class Rows(Sequence[T]):
    """A list of typed records, held by column: lists, or Arrow arrays where there may be millions.

    `names` are the columns to show, and `unit` is the unit of the dataset's values.
    """

    pooled = False  # whether the statistics are over several sites
    further: Sequence[str] = ()  # the columns that a record holds in its `further`
    notes: Sequence[str] = ()  # what a reader must know of the result as a whole

    def __init__(
        self, record: type[T], columns: Mapping[str, Any], names: Sequence[str] | None = None, unit: str | None = None
    ) -> None:
        self.record = record
        self.columns = columns
        self.names = list(columns if names is None else names)
        self.unit = unit

    @classmethod
    def of(cls, record: type[T], records: Sequence[T], unit: str | None = None) -> Self:
        columns = {name: [getattr(item, name) for item in records] for name in field_names(record)}
        unasked = {name for name in _optional_fields(record) if all(value is None for value in columns[name])}
        dicts = columns.get("further", [])
        further = list(dict.fromkeys(name for each in dicts for name in each))
        columns = _spread(columns | {"further": {name: [each.get(name) for each in dicts] for name in further}})
        rows = cls(record, columns, [name for name in columns if name not in unasked], unit)
        rows.further = further
        return rows

    @classmethod
    def from_tuples(cls, record: type[T], names: Sequence[str], tuples: Sequence[Sequence[Any]]) -> "Rows[T]":
        return cls(record, {name: list(map(itemgetter(at), tuples)) for at, name in enumerate(names)})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> T | Self:
        if isinstance(index, slice):
            part = copy(self)
            part.columns = {name: column[index] for name, column in self.columns.items()}
            return part
        position = range(len(self))[index]
        return next(iter(self[position : position + 1]))

    def __iter__(self) -> Iterator[T]:
        known = self.columns if self.record is dict else field_names(self.record)
        names = [name for name in known if name in self.columns]
        values = (dict(zip(names, row, strict=True)) for row in self.tuples(names))
        if self.further:
            further = (dict(zip(self.further, row, strict=True)) for row in self.tuples(self.further))
            values = (own | {"further": more} for own, more in zip(values, further, strict=True))
        return (self.record(**each) for each in values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def tuples(self, names: Sequence[str] | None = None) -> Iterator[tuple[Any, ...]]:
        for start in range(0, len(self), _BATCH):
            parts = [self.columns[name][start : start + _BATCH] for name in names or self.names]
            yield from zip(*(listed(part) for part in parts), strict=True)

    @property
    def is_arrow(self) -> bool:
        return all(hasattr(self.columns[name], "to_pylist") for name in self.names)

    def filled(self) -> list[str]:
        """The columns that have a value in their first rows."""
        some = self[:1000]
        return [name for name in self.names if not some or any(cell is not None for (cell,) in some.tuples([name]))]

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        columns = {name: self.columns[name] for name in self.names}
        return pd.DataFrame(
            {name: data.to_pandas() if hasattr(data, "to_pandas") else data for name, data in columns.items()}
        )

    def __repr__(self) -> str:
        return "\n".join([repr(self.to_pandas()), *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        rest = f"<p>and {len(self) - _PREVIEW:,} more rows</p>" if len(self) > _PREVIEW else ""
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        return _html_table(self.names, islice(self.tuples(), _PREVIEW)) + rest + notes


def field_names(record: Any) -> list[str]:
    return [each.name for each in fields(record)]


def _optional_fields(record: Any) -> set[str]:
    return {each.name for each in fields(record) if each.default is None}


def listed(column: Any) -> Any:
    """A column's cells as Python's values."""
    if not hasattr(column, "to_pylist"):
        return column
    if str(column.type).startswith("timestamp") and not column.null_count:  # ten times quicker
        return column.to_pandas().array.to_pydatetime()
    return column.to_pylist()
