"""What a spreadsheet gets, as another library reads it."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from gof_tracker.output.excel import write_excel
from tests.helpers import refused


def cells(path="out.xlsx"):
    header, *rows = openpyxl.load_workbook(path).active.iter_rows()
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def written(*values):
    write_excel([f"c{n}" for n in range(len(values))], [values], Path("out.xlsx"))
    return [cell.value for cell in cells()[0].values()]


def test_times_are_real_dates_that_show_their_offset(tracker, gof):
    times = ["2024-01-31 14:05", "2024-07-31 14:05"]
    tracker.add_samples("d", [1, 2], times=times, tz="Europe/Berlin")
    tracker.record("d", [1, 2], times=times, model="m", at="2024-08-01T10:00")
    assert gof("pairs d m -o out.xlsx").status == 0
    assert [(row["time"].value, row["time"].number_format[-8:]) for row in cells()] == [
        (datetime(2024, 1, 31, 14, 5), '"+01:00"'),
        (datetime(2024, 7, 31, 14, 5), '"+02:00"'),
    ]
    for line in ("history d", "sql 'SELECT recorded_at FROM runs'"):
        assert gof(f"{line} -o out.xlsx").status == 0
        cell = cells()[0]["recorded_at"]
        assert (cell.value, cell.number_format[-3:]) == (datetime(2024, 8, 1, 10), '"Z"')
        assert cell.parent.column_dimensions[cell.column_letter].width >= 20


def test_what_excel_has_no_number_for_is_text():
    values = [date(2024, 2, 29), datetime(1899, 12, 31, 6), 1234567890123456789, float("inf"), True, None, "007"]
    assert written(*values) == [datetime(2024, 2, 29), "1899-12-31T06:00:00", str(values[2]), "inf", True, None, "007"]


def test_floats_keep_every_digit():
    random = np.random.default_rng(0)
    values = [0.1 + 0.2, *(random.normal(size=200) * 10.0 ** random.integers(-30, 30, 200)).tolist()]
    assert written(*values) == values


def test_text_stays_text():
    texts = ["=1+1", "{=A1}", "https://example.org/", "<r>a & b</r>", " padded "]
    assert written(*texts) == texts


@pytest.mark.parametrize(("letter", "fitting"), [("x", 32_767), ("😀", 16_383)])
def test_a_long_text_is_cut_aloud_and_the_row_goes_on(local, gof, letter, fitting):
    local.add_samples("d", [1])
    ran = gof(f"sql \"SELECT '{letter * fitting}' AS a, '{letter * (fitting + 1)}' AS b, 7 AS c\" -o out.xlsx")
    whole, cut, after = (cell.value for cell in cells()[0].values())
    assert (ran.status, whole, after) == (0, letter * fitting, 7)
    assert (cut[-2:], len(cut.encode("utf-16-le")) // 2) == (f"{letter}…", 32_767)
    assert "1 text had to be cut short, at 'B2'" in ran.err


def test_too_many_columns_are_refused():
    with refused("16,384 columns"):
        written(*range(16_385))
