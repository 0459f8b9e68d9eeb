import csv
import io
import json
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import typer.main

from gof_tracker.cli import help
from gof_tracker.cli.registry import COMMANDS, application
from tests.helpers import GOF

HOSTILE = "=1+1|[/bold]\x1b[31m<i>"


@pytest.fixture
def recorded(gof, file):
    rows = "".join(f"s{n % 2},2024-01-{n:02},{n},{n + 1 / 3},{n * 1.5}\n" for n in range(1, 21))
    file("site,date,observed,ridge,gradient-boosted-trees\n" + rows)
    assert gof("record d a.csv --wide --param alpha=1").status == 0
    assert gof("configure d --unit mg/L").status == 0
    return gof


QUESTIONS = [
    *[
        "best d",
        "best d --by site",
        "leaderboard d",
        "leaderboard d --ties --by site --metric mae",
        "leaderboard d --full",
    ],
    *["leaderboard d --columns rmse,alpha", "history d", "timeline d", "show d ridge", "show d ridge --by site"],
    *[
        "compare d ridge gradient-boosted-trees",
        "compare d gradient-boosted-trees @best --by month",
        "check d ridge --require 'n>1'",
    ],
    *[
        "pairs d @best",
        "datasets",
        "configure d",
        "sql 'SELECT * FROM leaderboard'",
        "verify",
        "upgrade",
        "promote d ridge",
    ],
    "score a.csv --predicted ridge",
]


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_result_in_every_format(recorded, question, monkeypatch):
    with monkeypatch.context() as on_a_screen:
        on_a_screen.setattr(sys.stdout, "isatty", lambda: True)
        table = recorded(question)
    assert table.status == 0, table.err
    assert 0 < max(map(len, table.out.splitlines())) <= 80
    data = recorded(f"{question} --format json").json
    assert isinstance(data, dict) == (
        question.split()[0] in ("best", "show", "compare", "configure") and "--by" not in question
    )
    n = 1 if isinstance(data, dict) else 22 if "--full" in question else len(data)
    assert len(list(csv.DictReader(io.StringIO(recorded(f"{question} --format csv").out)))) == n
    assert recorded(f"{question} --format markdown").out
    assert recorded(f"{question} -o out.xlsx").out == recorded(f"{question} -o out.parquet").out == ""
    assert len(pd.read_excel("out.xlsx", engine="openpyxl")) == n
    assert len(pd.read_parquet("out.parquet")) == (len(data) if "--full" in question else n)


def test_best_answers_in_a_sentence_and_data_keeps_every_digit(recorded):
    assert recorded("best d").out.startswith("ridge@1 has the lowest RMSE in d: 0.3333 mg/L on 20 of 20 samples.\n")
    assert "pooled over several sites" in recorded("best d").out
    first = recorded("pairs d ridge --format json").json[0]
    assert (first["predicted"], first["time"]) == (1 + 1 / 3, "2024-01-01T00:00:00")
    assert repr(1 + 1 / 3) in recorded("pairs d ridge --format csv").out
    assert recorded("best d --format json").json["recorded_at"].endswith("Z")


def test_only_a_forecasts_lead_is_not_rounded(gof, file):
    file("id,observed,predicted\na,1,1.3333333333\nb,2,2.3333333333")
    for metal in ("lead", "zinc"):
        gof(f"record {metal} a.csv --model m")
    for question in ("leaderboard lead zinc", "datasets --full"):
        table = gof(question).out
        assert "0.3333" in table and "33333" not in table
    file("id,lead,observed,predicted\na,1000.25,1,2")
    gof("record steps a.csv --model m")
    assert "1000.25" in gof("pairs steps m").out


def test_show_accounts_for_the_samples_of_each_group_apart(local):
    times = pd.date_range("2024-01-01 23:50", periods=20, freq="D").append(pd.DatetimeIndex(["2024-02-01 23:50"]))
    samples = pd.DataFrame({"site": ["a", "b"]}).merge(pd.DataFrame({"time": times}), how="cross")
    local.add_samples("d", samples.assign(observed=1.0))
    run = samples.assign(predicted=2.0)
    run.loc[4, "time"] += pd.Timedelta("20min")  # into the next day
    run.loc[[7, 28], "predicted"] = -1  # which has no logarithm
    local.record("d", run.drop(index=41), model="m")

    def counts(name, **options):
        details = local.show("d", "m", by="day", **options)
        return {each.group: n for each in details if (n := getattr(each.samples, name))}

    assert counts("outside_tolerance") == {"2024-01-05": 1}
    assert counts("no_prediction") == {"2024-02-01": 1}
    assert counts("unscored", transform="ln") == {"2024-01-08": 2}


def test_history_marks_new_bests_and_draws_a_trend(gof, file):
    for error in (3, 1, 2):
        file(f"id,observed,predicted\na,0,{error}")
        gof("record d a.csv --model m")
    lines = gof("history d").out.splitlines()
    assert ["new best" in line for line in lines[2:5]] == [True, True, False]
    assert "█▁▅" in lines[-1]


def test_a_run_for_a_mistyped_dataset_gets_a_suggestion(gof, file):
    file("observed\n1")
    gof("add-samples houses a.csv")
    file("predicted\n1")
    assert "Did you mean 'houses'" in gof("record huoses a.csv --model m").err


def test_exit_statuses(recorded):
    assert recorded("--version").out.startswith("gof-tracker 0.")
    assert recorded("check d ridge --require 'rmse<0.1'").status == 1
    for line, word in [
        ("best dd", "'d'"),
        ("bset d", "best"),
        ("best d --metrc mae", "--metric"),
        ("record d a.csv", "--predicted"),
        ("best", "DATASET"),
    ]:
        ran = recorded(line)
        assert (ran.status, ran.out) == (2, "")
        assert word in ran.err


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("score a.csv --observed ridge --observed observed", "--observed"),
        ("score a.csv --predicted ridge --day-first --month-first", "--day-first or --month-first"),
        ("best d --since 2024 --since=2023", "--since"),
        ("best d -o a.json --output b.json", "--output"),
        ("check d ridge --against @best --against ridge@1", "--against"),
    ],
)
def test_an_option_that_takes_one_value_is_given_once(recorded, line, option):
    ran = recorded(line)
    assert (ran.status, f"{option} is given 2 times" in ran.err) == (2, True)


def test_lists_and_flags_may_repeat(recorded):
    assert recorded("leaderboard d --site s0 --site s1 --common --common").status == 0


@pytest.mark.parametrize(
    "output", ["-o out.docx", "-o nowhere/out.csv", "--format xml", "-o a.csv", "--format csv -o out.json"]
)
def test_a_bad_destination_stops_a_write(gof, file, output):
    file("observed,predicted\n1,2")
    assert gof(f"record d a.csv --model m {output}").status == 2
    assert os.listdir() == ["a.csv"]


def test_users_text_stays_text(gof, file, db):
    name = shlex.quote(HOSTILE)
    path = file(f'id,observed,predicted\n"-x\r=2",1,-2\n{HOSTILE},1,2\n')
    said = gof(f'record "it\'s; --" {path} --model {name} --param {shlex.quote("k=" + HOSTILE)} --note {name}')
    dataset = '"it\'s; --"'
    for ran in (said, gof(f"show {dataset} @best"), gof(f"pairs {dataset} @best"), gof(f"best {name}")):
        assert "=1+1|[/bold]\\x1b[31m<i>" in ran.out + ran.err
        assert "\x1b" not in ran.out + ran.err
    assert gof(f"best {dataset} --format json").json["model"] == HOSTILE
    rows = list(csv.DictReader(io.StringIO(gof(f"pairs {dataset} @best --format csv").out, newline="")))
    assert [(row["sample_id"], row["predicted"]) for row in rows] == [("'-x\r=2", "-2.0"), (f"'{HOSTILE}", "2.0")]
    assert "=1+1\\|\\[/bold\\]" in gof(f"leaderboard {dataset} --format markdown").out
    gof(f"leaderboard {dataset} -o out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["B2"]
    assert (cell.data_type, cell.value[:4]) == ("s", "=1+1")


def test_a_working_password_is_not_shown_either(gof, file, postgres):
    file("observed,predicted\n1,2")
    gof("record d a.csv --model m")
    url = (
        postgres if ":" in postgres.split("@")[0].removeprefix("postgresql:") else postgres.replace("@", ":s3cret@", 1)
    )
    ran = gof(f"copy {url}")
    assert (ran.status, ":***@" in ran.out) == (0, True)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_is_short_starts_with_an_example_and_names_every_option(gof, name):
    brief, full = gof(f"{name} --help").out, gof(f"{name} --help-all").out
    assert len(brief.splitlines()) <= 40
    assert max(map(len, (brief + full).splitlines())) <= 80
    assert brief.index(f"\n  gof {name}") < brief.index("Usage:")
    for option in help.options_of(typer.main.get_command(application(name)).commands[name]):
        assert option.opts[0] in brief.replace(",", " ").split()
        assert "".join(option.help.split()) in "".join(full.split())


def test_the_overview_has_one_line_for_each_command(gof):
    listed = gof("--help").out.partition("Learn:")[2].splitlines()
    assert sorted(line.split()[0] for line in listed if line.startswith(" ")) == sorted(COMMANDS)
    assert gof("").out == gof("--help").out


@pytest.mark.parametrize(
    "line", ["--help", "best d", "history d", "leaderboard d", "timeline d", "best d --metric mae"]
)
def test_everyday_questions_import_nothing_heavy(recorded, line):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *GOF[1:], *line.split()], capture_output=True, text=True, check=True
    )
    imported = {row.split("|")[-1].strip().split(".")[0] for row in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "scipy", "alembic", "pyarrow", "altair"}


def test_progress_shows_on_a_terminal_only():
    script = (
        "import time, gof_tracker.cli.run as cli, gof_tracker.common.notices as notices\n"
        "cli.run = lambda _: len([time.sleep(0.2) for _ in notices.progress(range(5), 'Waiting [/b]', 5)]) * 0\n"
        "cli.run_process()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stderr=terminal, check=True, env=os.environ | {"TERM": "xterm"})
    assert b"Waiting [/b]" in os.read(screen, 65536)


def test_the_demo_runs_twice_and_spares_other_folders(gof):
    first = gof("demo")
    assert first.status == 0
    assert "$ gof best river" in first.out
    assert Path("gof-demo/report.html").stat().st_size > 100_000
    history = gof("history river --db gof-demo/gof.db --format json").out
    assert gof("demo").status == 0
    assert json.loads(history) == gof("history river --db gof-demo/gof.db --format json").json
    assert gof("demo .").status == 2
    offered = re.findall(r"`gof (demo .*)`", first.out)
    assert [(line.split()[-1], gof(line).status) for line in offered] == [("sites", 0), ("forecasts", 0)]
