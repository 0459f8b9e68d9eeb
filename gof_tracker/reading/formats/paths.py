"""The files that a caller names: a path, a list of them, or a folder of Parquet parts."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import several
from gof_tracker.reading.cells.columns import MISSING
from gof_tracker.reading.cells.numbers import is_number_like
from gof_tracker.reading.formats.files import read_file
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.table import Table

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    path: str | os.PathLike[str]
    partition: dict[str, str]  # the columns that its folders name, as in site=007/part-0.parquet


def names_files(data: Any) -> bool:
    paths = data if isinstance(data, list | tuple) else [data]
    return isinstance(data, str) or (len(paths) > 0 and all(map(_is_path, paths)))


def files_of(paths: Any) -> list[File]:
    files = []
    for path in several(paths):
        is_folder = path and os.path.isdir(os.path.expanduser(path))
        files += _parts(Path(path).expanduser()) if is_folder else [File(path, {})]
    return files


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
