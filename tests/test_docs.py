"""The examples in the docs run, and print what the docs show.

In a console block, `$ cat NAME` makes the file that it shows, `$ echo $?` shows the last exit status, and `...`
stands for any text.
"""

import doctest
import os
import re
import runpy
from dataclasses import replace
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path

import pytest

from gof_tracker import Tracker
from gof_tracker.cli.registry import COMMANDS
from gof_tracker.common import limits
from tests.frozen import add_forecasts, fill
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:console|pycon)")], ids=lambda page: page.name
)
def test_examples(page, gof, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")  # which an example sets
    ran = None
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console"))):
        program, rest = command.split(" ", 1)
        if program == "cat":
            Path(rest).write_text(shown, "utf-8")
        elif program == "cd":
            os.chdir(rest)
        elif command == "echo $?":
            assert ran.status == int(shown)
        else:
            ran = gof(rest)
            printed = ran.err + ran.out
            assert doctest.OutputChecker().check_output(
                shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            ), f"{command}\n{printed}"
            assert ran.status != 2 or "Error:" in shown, f"{command}\n{printed}"  # `...` must hide no error
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session).failed == 0


def test_sql_recipes(tracker):
    fill(tracker)
    add_forecasts(tracker)
    tracker.add_samples("houses", {"id": ["a", "7"], "observed": [1, 2], "segment": ["flat", "villa"]}, keep="segment")
    tracker.record("houses", [1.0, 2.5], ids=["a", "7"], model="ridge", params={"alpha": 0.1})
    month = "to_char(time AT TIME ZONE 'UTC', 'YYYY-MM')"
    on_postgres = "postgresql" in repr(tracker)
    recipes = blocks(ROOT / "docs" / "sql.md", "sql")
    assert month in (ROOT / "docs" / "sql.md").read_text("utf-8")
    answers = [
        list(tracker.sql(recipe.replace("strftime('%Y-%m', time)", month) if on_postgres else recipe).tuples())
        for recipe in recipes
    ]
    improved = pytest.approx(0.125**0.5)
    january, march = (datetime(2024, month, 1, tzinfo=UTC) for month in (1, 3))
    assert answers == [
        [("power", "1", 1), ("linear", "1", 3)],
        [(f"2023-0{n}", "power", "1", 1) for n in (1, 2, 3)],
        [("1", 1, None), ("2", improved, pytest.approx(0.125**0.5 - 1))],
        [("a", 1, 1, 0), ("7", 2, -1, 0.5)],
        [(0.1, improved), (0.5, 1)],
        [
            ("flat", "ridge", "2", 1, 0),
            ("flat", "ridge", "1", 1, 1),
            ("villa", "ridge", "2", 1, 0.5),
            ("villa", "ridge", "1", 1, 1),
        ],
        [(1, "ets", "1", 1, 1), (2, "ets", "1", 1, 2)],
        [("01", "power", "1", 3, 1), ("01", "linear", "1", 3, 3)],
        [
            (january, march, "linear", "1", pytest.approx((22 / 3) ** 0.5), "run"),
            (march, None, "power", "1", pytest.approx(2**0.5), "run"),
        ],
    ]


def test_generated_pages_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["pages"]():
        assert path.read_text("utf-8") == text, "run `make docs`"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                assert anchor in [
                    title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
                ]


def test_the_source_that_the_architecture_page_names_exists():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs" / "architecture.md").read_text("utf-8"))
    assert named
    assert [name for name in named if not any((top / name).exists() for top in (ROOT, ROOT / "gof_tracker"))] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_options_that_the_pages_name_exist():
    def options(page):
        return set(re.findall(r"(?<=[` ])--[a-z][a-z-]*", page.read_text("utf-8")))

    existing = options(ROOT / "docs" / "cli.md") | {"--no-nanny"}  # which is Dask's
    assert {page.name: unknown for page in PAGES if (unknown := options(page) - existing)} == {}


def test_the_stated_limits_are_the_real_ones():
    stated = (ROOT / "docs" / "operating.md").read_text("utf-8")
    for name, limit in vars(limits).items():
        assert not name.isupper() or f"| {limit:,}" in stated, name


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_a_method_and_its_example_parses(name, gof, monkeypatch):
    assert name == "demo" or hasattr(Tracker, name.replace("-", "_"))
    calls, entry = [], COMMANDS[name]
    monkeypatch.setitem(
        COMMANDS, name, replace(entry, function=wraps(entry.function)(lambda **given: calls.append(given)))
    )
    statuses = [gof(example.removeprefix("gof ")).status for example in entry.examples]
    assert statuses == [0] * len(calls) != []
