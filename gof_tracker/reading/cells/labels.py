"""Ids, sites and kept attributes: text, and never read as numbers."""

import json
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.reading.cells.columns import Column, any_match, first, is_bare_ascii, texts, whole
from gof_tracker.reading.cells.grouping import first_rows, row_groups
from gof_tracker.reading.table import Table

_AGENCY = r"^USGS[-:]([0-9]+)$"
_TIME = r"(\d{4}-\d\d-\d\d[T ])?(\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-]\d\d:?\d\d)?"


def read_labels(table: Table, name: str) -> Column:
    text = texts(table.columns[name])
    if (pc.max(pc.binary_length(text)).as_py() or 0) > limits.LABEL_LENGTH:
        long = pc.greater(pc.utf8_length(text), limits.LABEL_LENGTH)
        if pc.any(long).as_py():
            raise table.fault(first(long), name, f"is past the limit of {limits.LABEL_LENGTH} characters. Shorten it.")
    if not is_bare_ascii(text) and not pc.all(pc.ascii_is_printable(text), min_count=0).as_py():
        if pc.any(nul := pc.match_substring(text, "\x00")).as_py():
            raise table.fault(first(nul), name, "holds a NUL character. Remove it, or name the --encoding.")
        # An accent is one character or two, depending on the system.
        text = pa.array([cell and unicodedata.normalize("NFC", cell) for cell in text.to_pylist()], pa.string())
    return text


def read_ids(table: Table, names: Sequence[str]) -> pa.Array:
    """Text, or integers where a source already has them. The parts of a compound id are joined with |."""
    if len(names) > 1:
        parts = [with_times_alike(read_labels(table, name)) for name in names]
        escaped = [pc.replace_substring_regex(part, r"([|\\])", r"\\\1") for part in parts]
        joined = pc.binary_join_element_wise(*escaped, "|")
        return whole(read_labels(table.with_columns({"id": joined}), "id"))
    column = table.columns[names[0]]
    if pa.types.is_integer(column.type):
        low, high = pc.min_max(column).as_py().values()
        if low is not None and low >= 0 and high < 10**18:
            return whole(column.cast(pa.int64()))
    return whole(with_times_alike(read_labels(table, names[0])))


def holds_times(ids: Column) -> bool:
    """Whether some of the first ids, or a part of them, is a date or a clock time."""
    pattern = r"(^|\|)(\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d)"
    return pa.types.is_string(ids.type) and any_match(ids[:1000], pattern)


def with_times_alike(ids: Column) -> Column:
    """Libraries write a time in many ways. Here it is 2024-01-31, 2024-01-31 14:00:00, or that in UTC with a Z."""
    if not holds_times(ids):
        return ids
    spellings = pc.unique(ids).drop_null()
    spellings = spellings.filter(pc.match_substring_regex(spellings, r"T\d\d:| 00:00| \d\d:\d\d($|\|)|:\d\d[.Z+-]"))
    alike = ["|".join(map(_time_alike, text.split("|"))) for text in spellings.to_pylist()]
    return pc.coalesce(pa.array(alike, pa.string()).take(pc.index_in(ids, spellings)), ids) if alike else ids


def _time_alike(text: str) -> str:
    if not (found := re.fullmatch(_TIME, text)):
        return text
    day, clock, fraction, offset = found.groups("")
    fraction = fraction.rstrip("0").rstrip(".")
    if not day:
        return f"{clock}{fraction}{offset}"
    try:
        moment = datetime.fromisoformat(day + clock + offset)
        if offset:
            return f"{moment.astimezone(UTC).replace(tzinfo=None)}{fraction}Z"
    except (ValueError, OverflowError):
        return text
    return f"{moment}{fraction}".removesuffix(" 00:00:00")


def site_name(text: str) -> str:
    """The portal's USGS-04024000 is the site 04024000."""
    return re.sub(_AGENCY, r"\1", text)


def site_names(text: Column) -> Column:
    prefixed = pc.any(pc.starts_with(text, "USGS")).as_py()
    return pc.replace_substring_regex(text, _AGENCY, r"\1") if prefixed else text


def read_attributes(table: Table, names: Sequence[str]) -> pa.Array:
    """Each row's kept columns as a JSON object, dictionary-encoded."""
    labels = {name: read_labels(table, name) for name in names}
    groups, n_groups = row_groups(labels.values(), len(table))
    combinations = pa.table(labels).take(first_rows(groups, n_groups, np.arange(len(table))))
    return pa.DictionaryArray.from_arrays(groups, pa.array(map(attribute_text, combinations.to_pylist()), pa.string()))


def attribute_text(attributes: dict[str, str]) -> str:
    filled = {name.casefold(): value for name, value in attributes.items() if value}
    text = json.dumps(filled, sort_keys=True, ensure_ascii=False)
    if len(text) > limits.LABEL_LENGTH:
        raise GofError(f"A sample's kept columns are past the limit of {limits.LABEL_LENGTH} characters. Keep fewer.")
    return text
