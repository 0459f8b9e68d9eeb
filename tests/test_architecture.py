"""Imports point one way."""

import re

import pytest

from tests.helpers import ROOT

MAY_IMPORT = {
    "evaluation": set(),
    "reading": {"evaluation"},
    "storage": {"evaluation"},
    "output": {"evaluation"},
    "standings": {"evaluation", "storage"},
    "ingest": {"evaluation", "storage", "reading", "standings"},
    "query": {"evaluation", "storage", "reading", "standings"},
    "maintain": {"evaluation", "storage", "standings", "ingest", "query"},
    "pictures": {"evaluation", "storage", "query", "output"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_a_package_imports_only_what_lies_below_it(package):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "gof_tracker" / package).rglob("*.py"))
    imported = set(re.findall(r"from gof_tracker\.(\w+)", source)) & {*MAY_IMPORT, "cli", "tracker"}
    assert imported - {package} == MAY_IMPORT[package]
    assert ("sqlalchemy" in source) == (package == "storage")
