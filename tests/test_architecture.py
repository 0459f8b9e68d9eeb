"""Imports point one way."""

import graphlib
import re
from collections import Counter

import pytest

import gof_tracker
from tests.helpers import ROOT

# Each package may import those that it lists, and `common`.
MAY_IMPORT = {
    "common": set(),
    "evaluation": set(),
    "results": {"evaluation"},
    "reading": {"evaluation"},
    "storage": {"evaluation"},
    "output": {"evaluation", "results"},
    "standings": {"evaluation", "storage"},
    "ingest": {"evaluation", "results", "storage", "reading", "standings"},
    "query": {"evaluation", "results", "storage", "reading", "standings"},
    "maintain": {"evaluation", "results", "storage", "standings", "ingest", "query"},
    "pictures": {"evaluation", "results", "storage", "standings", "query", "output"},
}
PACKAGE = ROOT / "gof_tracker"


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_a_package_imports_only_what_lies_below_it(package):
    source = "".join(path.read_text("utf-8") for path in (PACKAGE / package).rglob("*.py"))
    imported = set(re.findall(r"from gof_tracker\.(\w+)", source))
    assert imported - {package, "common"} == MAY_IMPORT[package]
    assert ("sqlalchemy" in source) == (package == "storage")


def test_no_modules_import_each_other_even_lazily():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    imports = {}
    for name, path in modules.items():
        at_run_time = re.sub(r"(?m)^if TYPE_CHECKING:.*\n(    .*\n)+", "", path.read_text("utf-8"))
        found = re.findall(r"from (gof_tracker[\w.]*) import ([\w, ]*)", at_run_time)
        imports[name] = {each for base, names in found for each in (base, *(f"{base}.{n}" for n in names.split(", ")))}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises on a circle
    assert order.index("gof_tracker.storage.schema") < order.index("gof_tracker.tracker")


def test_no_two_classes_share_a_name():
    names = [
        name for path in PACKAGE.rglob("*.py") for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text("utf-8"))
    ]
    assert [name for name, n in Counter(names).items() if n > 1] == []


def test_the_package_gives_its_public_names_on_first_use():
    assert [getattr(gof_tracker, name).__name__ for name in dir(gof_tracker)] == gof_tracker.__all__
    assert not hasattr(gof_tracker, "Run")
