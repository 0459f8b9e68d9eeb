"""The gate in a pipeline: the documented script, the first deployment, and the comment on a pull request."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gof_tracker.output.markdown import markdown_lines
from gof_tracker.output.page import Grid, Heading
from tests.helpers import ROOT, by_id, refused

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LIVE = re.compile(r"@|#\d|://|www\.|\bGH-\d|:tada:")


@pytest.fixture
def candidate(local):
    local.record("d", by_id("predicted", a=2, b=3), observed=[1, 2], model="m")
    return local


def test_the_documented_pipeline(local, file):
    (script,) = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / "gate.md").read_text("utf-8"))
    local.add_samples("prices", by_id("observed", a=10, b=20))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def job(commit, error):
        file(f"id,predicted\na,{10 + error}\nb,{20 + error}\n", "predictions.csv")
        given = {"PATH": path, "GOF_DB": "gof.db", "COMMIT": commit, "DEPLOY": "yes"}
        done = subprocess.run(["sh", "-c", script], env=os.environ | given, capture_output=True, text=True)
        holders = local.sql("SELECT version FROM versions WHERE aliases = 'production'")
        return done.returncode, Path("comment.md").read_text().partition("\n")[0], [row["version"] for row in holders]

    assert job("aaa", 9) == (1, "### Failed: mae", [])
    assert job("bbb", 1) == (0, "### Passed", ["bbb"])
    assert job("ccc", 1.2) == (1, "### Failed: rmse", ["bbb"])


def test_a_first_deployment_is_held_to_the_other_criteria(candidate):
    gate = {"against": "@production", "max_worse": "2%", "allow_first": True}
    checks = candidate.check("d", "m", require="rmse<=1", metric="mae", **gate)
    assert (bool(checks), "first deployment" in checks.notes[0]) == (True, True)
    assert candidate.check("d", "m", **gate) == candidate.check("d", "m")
    assert not candidate.check("d", "m", **gate)
    with refused("@production"):
        candidate.check("d", "m", against="@production")


def test_a_mistyped_alias_is_never_a_first_deployment(candidate):
    for against in ("@prodution", "production", "@best", None):
        with refused("--against @production"):
            candidate.check("d", "m", against=against, allow_first=True, require="n>0")
    candidate.promote("d", "m", alias="prodution")
    with refused("'@prodution'"):
        candidate.check("d", "m", against="@production", allow_first=True, require="n>0")


def test_a_comment_on_many_groups_starts_with_the_failures_and_is_not_too_long(local, gof):
    sites = [f"site {number}" for number in range(900)]
    local.record("d", [1.0] * 899 + [9.0], observed=[1.0] * 900, ids=range(900), sites=sites, model="m")
    comment = gof("check d m --require rmse<=1 --by site --format markdown").out
    lines = comment.splitlines()
    assert (lines[0], lines[6]) == (
        "### Failed in 1 of 900 groups: rmse",
        "| site 899 | rmse | 1 | 8.000 | <= 1 | no |",
    )
    assert (len(comment) < 65_536, "first 200 of 1,800 rows" in comment) == (True, True)


PIECES = (
    "@team m@3 #12 GH-7 :tada: https://a.org/b_c www.a.org a 1 . ) ( - + > < <= <b> ` | \\ * _ ~ $ & &lt; [ ] ! # ="
)


@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=8).map(lambda parts: f"{''.join(parts)} z".strip()))
def test_text_is_rendered_as_it_is_and_nothing_in_it_is_live(text):
    tokens = MARKDOWN.parse("\n".join(markdown_lines([Heading(text), text, Grid([text], [[text]])])))
    opened = [token.tag for token in tokens if token.nesting == 1]
    assert opened == ["h3", "p", "table", "thead", "tr", "th", "tbody", "tr", "td"]
    for parts in (token.children for token in tokens if token.type == "inline"):
        assert "".join(part.content for part in parts) == text
        assert all(
            part.type == "code_inline" or (part.type == "text" and not LIVE.search(part.content)) for part in parts
        )
