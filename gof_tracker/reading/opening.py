"""What a caller passes as the input: paths, a folder, a table or arrays."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, Purpose, several
from gof_tracker.reading.cells.columns import MISSING
from gof_tracker.reading.cells.numbers import is_number_like
from gof_tracker.reading.formats import frames, labelled
from gof_tracker.reading.formats.files import read_file
from gof_tracker.reading.formats.request import Request, request_for
from gof_tracker.reading.table import Table

_KEY_ARRAYS = {"ids": "id", "sites": "site", "times": "time", "leads": "lead", "repeats": "repeat"}
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    path: str | os.PathLike[str]
    partition: dict[str, str]  # the columns that its folders name, as in site=007/part-0.parquet


def files_of(data: Any, options: Predicting) -> list[File] | None:
    """None where the data is in memory."""
    paths = data if isinstance(data, list | tuple) else [data]
    if not (isinstance(data, str) or (paths and all(map(_is_path, paths)))):
        return None
    for role, given in _arrays(options).items():
        if role not in ("observed", "predicted") or not all(isinstance(name, str) for name in several(given)):
            raise GofError(f"With a file, {role} is the name of one of its columns, not an array.")
    folders = {path: Path(path).expanduser() for path in paths if path and os.path.isdir(os.path.expanduser(path))}
    return [file for path in paths for file in (_parts(folders[path]) if path in folders else [File(path, {})])]


def _is_path(item: object) -> bool:
    """A list of texts may also be the values."""
    if isinstance(item, str):
        return item.strip().lower() not in MISSING and not is_number_like(item.strip())
    return isinstance(item, os.PathLike)


def _parts(folder: Path) -> list[File]:
    """Without the markers and checksums that Spark and Dask leave beside them."""

    def in_counting_order(path: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))

    found = []
    for path in sorted(folder.rglob("*"), key=in_counting_order):
        *folders, name = steps = path.relative_to(folder).parts
        is_hidden = any(step.startswith((".", "_")) and "=" not in step for step in steps)
        if path.is_file() and not is_hidden and re.search(r"\.(parquet|parq|pq)$", name, re.IGNORECASE):
            pairs = [unquote(step).split("=", 1) for step in folders if "=" in step]
            found.append(File(path, {name: value.replace(_NO_PARTITION, "") for name, value in pairs}))
    if not found:
        raise GofError(f"{folder} is a folder with no Parquet files. Name the files in it, as in {folder / '*.csv'}.")
    return found


def open_file(file: File, request: Request) -> Table:
    table = read_file(file.path, request)
    supplied = {name: pa.repeat(value, len(table)) for name, value in file.partition.items()}
    return replace(table, columns=supplied | table.columns) if supplied else table


def open_in_memory(data: Any, options: Predicting, purpose: Purpose, inputs: list[str]) -> tuple[Table, Predicting]:
    """The table, and the options with a column's name in place of each array."""
    arrays = _arrays(options)
    named: Any = {name: value for name, value in options.items() if name not in _KEY_ARRAYS and name not in arrays}
    if levels := options.get("quantiles"):
        named["quantiles"] = {
            level: given if isinstance(given, str) else _quantile_name(level) for level, given in levels.items()
        }
    request = request_for(named, purpose, inputs)
    request.require_no_layout(frames.IN_MEMORY)
    if data is not None and not labelled.is_dataset(data) and not frames.is_table(data):
        role = "observed" if purpose == "samples" else "predicted"
        if role in arrays:
            raise GofError(f"The {role} values are given twice. Give them once.")
        arrays, data = {role: data} | arrays, None
    if data is None and not arrays:
        raise GofError("There is no input. Give a path, a table, or observed= and predicted= arrays.")
    named |= {role: role for role in arrays if role in Predicting.__optional_keys__}
    if labelled.is_dataset(data):
        beside = labelled.read_dataset(frames.IN_MEMORY, data, request)
        return frames.read_arrays(arrays, beside), named
    return labelled.read_arrays(arrays, data), named


def _arrays(options: Predicting) -> dict[str, Any]:
    given: dict[str, Any] = dict(options)
    arrays = {role: given[role] for role in ("observed", "predicted") if not _is_names(given.get(role))}
    if not isinstance(given.get("issued"), str | date | np.datetime64 | None):
        arrays["issued"] = given["issued"]
    if not isinstance(levels := given.get("quantiles"), Mapping | None):
        raise GofError("quantiles= takes each level and its values, as in {0.1: low, 0.9: high}.")
    arrays |= {_quantile_name(level): each for level, each in (levels or {}).items() if not isinstance(each, str)}
    return arrays | {role: given[plural] for plural, role in _KEY_ARRAYS.items() if given.get(plural) is not None}


def _quantile_name(level: object) -> str:
    return f"quantiles[{level}]"


def _is_names(given: Any) -> bool:
    names = given if isinstance(given, list | tuple) and given else [given]
    return (
        given is None
        or all(isinstance(name, str) and not name.lstrip("<>-+ .")[:1].isdigit() for name in names)
        or isinstance(given, str)
    )
