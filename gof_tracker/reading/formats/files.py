"""Open a file, and hand it to the reader of its format."""

import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.reading.formats.delimited import read_delimited
from gof_tracker.reading.formats.headers.head import HEAD
from gof_tracker.reading.formats.headers.layout import find_layout
from gof_tracker.reading.formats.rdb import read_rdb
from gof_tracker.reading.formats.records import read_json
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.table import Table

_CHUNK = 1 << 27
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NETCDF = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[\[{\]])")


def read_file(path: str | os.PathLike[str], request: Request) -> Table:
    name = "standard input" if os.fspath(path) == "-" else os.fspath(path)
    try:
        with nullcontext(sys.stdin.buffer) if os.fspath(path) == "-" else Path(path).expanduser().open("rb") as stream:
            raw = _bounded(stream, name)
        data = _unzipped(raw, name) if raw.startswith(b"\x1f\x8b") else raw
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GofError(f"Cannot read {name}: {cause}. Check the path and the file.") from None
    with ThreadPoolExecutor(1) as background:
        digest = background.submit(hashlib.sha256, raw)
        try:
            table = _parse(name, data, request)
        except UnicodeError as error:
            raise GofError(
                f"{name} is not {request.encoding or 'UTF-8'} text ({error})."
                " Name its encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from None
    return replace(table, file_hash=digest.result().hexdigest())


def _bounded(stream: IO[bytes], name: str) -> bytes:
    """A file states its size, and a pipe is counted as it comes."""
    stated = os.fstat(stream.fileno()).st_size
    limits.check_input_size(stated, name)
    chunks: list[bytes] = []
    while chunk := stream.read(stated or _CHUNK):
        chunks.append(chunk)
        limits.check_input_size(sum(map(len, chunks)), name)
    return b"".join(chunks)


def _unzipped(raw: bytes, name: str) -> bytes:
    """What turns out to be large is measured before it is held."""
    with gzip.GzipFile(fileobj=io.BytesIO(raw)) as stream:
        if len(data := stream.read(_CHUNK)) < _CHUNK:
            return data
        size = len(data)
        while part := len(stream.read(1 << 20)):
            size += part
            limits.check_input_size(size, name)
        stream.seek(0)
        return stream.read(size)


def _parse(name: str, data: bytes, request: Request) -> Table:
    if data.startswith(b"PAR1"):
        from gof_tracker.reading.formats.parquet import read_parquet

        request.require_no_layout(name)
        return read_parquet(name, data, request)
    if data.startswith(_NETCDF):
        from gof_tracker.reading.formats.labelled import read_netcdf

        request.require_no_layout(name)
        return read_netcdf(name, data, request)
    if data.startswith(_WORKBOOK):
        from gof_tracker.reading.formats.excel import read_excel

        return read_excel(name, data, request)
    return _parse_text(name, data, request)


def _parse_text(name: str, data: bytes, request: Request) -> Table:
    if request.encoding:
        try:
            data = data.decode(request.encoding).encode()
        except LookupError:
            raise GofError(f"--encoding {request.encoding!r} is not known. Usual ones are cp1252 and utf-16.") from None
    if _JSON.match(data) or re.search(r"\.(jsonl?|ndjson)(\.gz)?$", name, re.IGNORECASE):
        request.require_no_layout(name)
        return read_json(name, data)
    if len(data) > 2 * limits.ROWS:
        limits.at_most(data.count(b"\n"), limits.ROWS + HEAD, f"The number of rows in {name}", "Deliver it in parts.")
    layout = find_layout(name, data, request)
    if layout.header.is_rdb:
        return read_rdb(name, data, layout, request)
    return read_delimited(name, data, layout, request.as_text)
