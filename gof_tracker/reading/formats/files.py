"""Open a file, and hand it to the reader of its format."""

import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO

import pyarrow as pa

from gof_tracker import limits
from gof_tracker.errors import GofError
from gof_tracker.memory import lent
from gof_tracker.options import Reading
from gof_tracker.reading.formats.delimited import read_delimited
from gof_tracker.reading.formats.records import read_json
from gof_tracker.reading.table import Table

_CHUNK = 1 << 27
_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[\[{\]])")


def read_file(
    path: str | os.PathLike[str], options: Reading, named: Collection[str], as_text: Collection[str]
) -> Table:
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).expanduser().open("rb") as stream:
            raw = _bounded(stream, name)
        data = _unzipped(raw, name) if raw.startswith(b"\x1f\x8b") else raw
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GofError(f"Cannot read {name}: {cause}. Check the path and the file.") from None
    with ThreadPoolExecutor(1) as background:
        digest = background.submit(hashlib.sha256, raw)
        try:
            table = _parse(name, data, options, named, as_text)
        except UnicodeError as error:
            raise GofError(
                f"{name} is not {options.get('encoding') or 'UTF-8'} text ({error})."
                " Name its encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from None
    return replace(table, file_hash=digest.result().hexdigest())


def _check_size(size: int, name: str) -> None:
    limits.at_most(size, limits.INPUT_BYTES, f"The unpacked size of {name} in bytes", "Deliver it in parts.")


def _bounded(stream: IO[bytes], name: str) -> bytes:
    """A file states its size, and a pipe is counted as it comes."""
    stated = os.fstat(stream.fileno()).st_size
    _check_size(stated, name)
    chunks: list[bytes] = []
    while chunk := stream.read(stated or _CHUNK):
        chunks.append(chunk)
        _check_size(sum(map(len, chunks)), name)
    return b"".join(chunks)


def _unzipped(raw: bytes, name: str) -> bytes:
    """What turns out to be large is measured before it is held."""
    with gzip.GzipFile(fileobj=io.BytesIO(raw)) as stream:
        if len(data := stream.read(_CHUNK)) < _CHUNK:
            return data
        size = len(data)
        while part := len(stream.read(1 << 20)):
            _check_size(size := size + part, name)
        stream.seek(0)
        return stream.read(size)


def _parse(name: str, data: bytes, options: Reading, named: Collection[str], as_text: Collection[str]) -> Table:
    if data.startswith(b"PAR1"):
        return _read_parquet(name, data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from gof_tracker.reading.formats.excel import read_excel

        return read_excel(name, data, options.get("sheet"), named)
    if encoding := options.get("encoding"):
        try:
            data = data.decode(encoding).encode()
        except LookupError:
            raise GofError(f"--encoding {encoding!r} is not known. Usual ones are cp1252 and utf-16.") from None
    if _JSON.match(data) or re.search(r"\.(jsonl?|ndjson)(\.gz)?$", name, re.IGNORECASE):
        return read_json(name, data)
    return read_delimited(name, data, named, as_text)


def _read_parquet(name: str, data: bytes) -> Table:
    import pyarrow.parquet

    from gof_tracker.reading.formats.frames import from_arrow

    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        limits.at_most(about.num_rows, limits.ROWS, f"The number of rows in {name}", "Deliver it in parts.")
        stated = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        _check_size(max(stated, 8 * about.num_rows * about.num_columns), name)
        with lent(data) as view:
            table = pyarrow.parquet.ParquetFile(pa.BufferReader(view)).read()
        return from_arrow(name, table, first_row=1)
    except (pa.ArrowException, OSError) as error:
        raise GofError(f"{name} cannot be read as Parquet: {error} Write it again.") from None
