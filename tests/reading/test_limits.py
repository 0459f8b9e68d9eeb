"""Past a stated limit the refusal is quick, under a cap on memory and time."""

import gzip
import json
import resource
import subprocess
from pathlib import Path

import netCDF4
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

from gof_tracker.common import limits
from tests.helpers import GOF, refused

HEADER = b"observed,predicted\n"


def huge_file():
    with open("a", "wb") as stream:
        stream.truncate(limits.INPUT_BYTES + 1)


def gzip_bomb():
    Path("a").write_bytes(gzip.compress(b"1" * 2**24) * (10 * limits.INPUT_BYTES // 2**24))


def too_many_rows():
    Path("a").write_bytes(gzip.compress(HEADER) + gzip.compress(b"1,2\n" * 10**6) * (limits.ROWS // 10**6 + 1))


def parquet_bomb():
    part = pa.table({"observed": pa.nulls(10**7, pa.float64())})
    with pyarrow.parquet.ParquetWriter("a", part.schema) as writer:
        for _ in range(limits.ROWS // 10**7 + 1):
            writer.write_table(part)


def repeated_text(name="id", rows=1_000_000, length=4_000):
    """Some kilobytes on disk, and gigabytes when unpacked."""
    text = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), rows), ["x" * length])
    table = pa.table({name: text, "observed": pa.repeat(1.0, rows), "predicted": pa.repeat(3.0, rows)})
    pyarrow.parquet.write_table(table, "a", store_schema=False, write_statistics=False)


def repeated_short_texts():
    text = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), 10**6), ["x" * 60])
    pyarrow.parquet.write_table(pa.table({f"label{n}": text for n in range(60)}), "a", write_statistics=False)


def vast_grid():
    with netCDF4.Dataset("a", "w") as file:
        for name in "xy":
            file.createDimension(name, 100_000)
        file.createVariable("observed", "f4", ("x", "y"), chunksizes=(100, 100))


def vast_sheet():
    with xlsxwriter.Workbook("a") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "observed")
        sheet.write(1_000_000, 16_000, 1)


def too_many_columns():
    Path("a").write_text(
        ",".join(f"c{n}" for n in range(limits.COLUMNS + 1)) + "\n" + ",".join("1" * (limits.COLUMNS + 1))
    )


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 1024**3,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(
    "make",
    [
        huge_file,
        gzip_bomb,
        too_many_rows,
        parquet_bomb,
        repeated_text,
        repeated_short_texts,
        vast_grid,
        vast_sheet,
        too_many_columns,
    ],
)
def test_oversized_input(make):
    make()
    done = subprocess.run([*GOF, "score", "a"], preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, "past the limit" in done.stderr) == (2, True), done.stderr


def test_a_vast_column_that_has_no_use_is_not_read():
    repeated_text("note")
    assert Path("a").stat().st_size < 50_000
    done = subprocess.run([*GOF, "score", "a", "--format", "json"], preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (json.loads(done.stdout)[0]["n"], json.loads(done.stdout)[0]["rmse"]) == (1_000_000, 2)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "m" * (limits.NAME_LENGTH + 1)},
        {"note": "n" * (limits.TEXT_LENGTH + 1)},
        {"params": {"k": "v" * (limits.TEXT_LENGTH + 1)}},
        {"params": dict.fromkeys(range(limits.PARAMS + 1), 0)},
        {"ids": ["i" * (limits.LABEL_LENGTH + 1)]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_oversized_text(local, options):
    with refused("past the limit"):
        local.record("d", [1], **{"model": "m"} | options)


def test_text_at_the_limits_fits_both_databases(tracker):
    def wide(n):
        return "".join(chr(0x20000 + 37 * step) for step in range(n))

    name = wide(limits.NAME_LENGTH)
    tracker.record(
        name, [1], observed=[1], ids=[wide(limits.LABEL_LENGTH)], model=name, version=name, params={name: name}
    )
    assert tracker.pairs(name, "@best")[0].sample_id == wide(limits.LABEL_LENGTH)


@pytest.mark.parametrize("name", ["a\x00b", "a\udcffb", " "])
def test_names_that_cannot_be_stored(local, name):
    with refused("model"):
        local.record("d", [1], model=name)
