from datetime import UTC, datetime

import numpy as np
import pytest

from tests.helpers import by_id, column, directly, refused

DAYS = ["2023-09-30", "2023-10-01", "2023-12-31", "2024-01-01"]


@pytest.fixture
def river(tracker):
    keys = {"site": ["A", "USGS-07", "A", "07"], "date": DAYS}
    tracker.add_samples(
        "d", keys | {"observed": [0, 10, 20, 30], "flow": ["base", "storm", "storm", "base"]}, keep="flow"
    )
    tracker.record("d", keys | {"predicted": [1, 15, 21, 33]}, model="p", params={"alpha": 10}, at="2024-02-01")
    tracker.record(
        "d", keys | {"predicted": [2, 12, 22, 32]}, model="q", params={"alpha": 9, "n": 1}, at="2024-03-01T12:00+02:00"
    )
    return tracker


@pytest.mark.parametrize(
    ("by", "winners"),
    [
        ("month", {"2023-09": "p", "2023-10": "q", "2023-12": "p", "2024-01": "q"}),
        ("year", {"2023": "q", "2024": "q"}),
        ("water-year", {"2023": "p", "2024": "q"}),
        ("season", {"DJF": "q", "SON": "q"}),
        ("site", {"07": "q", "A": "p"}),
        ("Flow", {"base": "q", "storm": "q"}),
    ],
)
def test_winners_by_group(river, by, winners):
    assert {best.group: best.model for best in river.best("d", by=by)} == winners
    assert {lead.group: lead.model for lead in river.timeline("d", by=by)} == winners


def test_every_query_shares_the_selection(river):
    chosen = {"since": "2023-10", "until": "2023-12-31", "site": "A"}
    assert (river.best("d", **chosen).model, river.best("d", **chosen).n_samples) == ("p", 1)
    assert river.show("d", "q", **chosen).rmse == river.compare("d", "q", "@best", **chosen).rmse_a == 2
    assert column(river.pairs("d", "@best", **chosen), "error") == [1]
    assert river.check("d", "p", require="rmse<=1", **chosen)
    assert column(river.check("d", "p", require="rmse<=1", by="site"), "passed") == [False, True, True, True]
    assert column(river.pairs("d", "p", by="site"), "group") == ["07", "07", "A", "A"]
    assert (river.best("d").pooled, river.best("d", site="USGS-07").pooled) == (True, False)


def test_questions_that_cannot_be_answered(river):
    for options, words in [
        ({"by": "mnth"}, ["'month'", "--keep"]),
        ({"since": "2025"}, ["no samples", "--since 2025"]),
        ({"since": "last week"}, ["--since", "not a time"]),
        ({"until": "2024-01-01T00:00Z"}, ["no zone"]),
        ({"site": "B"}, ["'A'"]),
        ({"metric": "rsme"}, ["Did you mean 'rmse'"]),
        ({"model": "P"}, ["Did you mean 'p'"]),
        ({"as_of": "2024-01-31"}, ["Nothing"]),
        ({"min_coverage": 80}, ["0.8"]),
    ]:
        with refused(*words):
            river.best("d", **options)
    with refused("Did you mean 'q@1'"):
        river.show("d", "q@11")


def test_back_filling_goes_forward_and_not_past_today(river):
    with refused("2024-03-01T10:00:00Z"):
        river.archive("d", "p@1", at="2024-03-01T09:59")
    with refused("future"):
        river.archive("d", "p@1", at="2999-01-01")
    assert river.best("d", as_of="2024-03-01T09:59:59Z").model == "p"
    assert (
        river.best("d", as_of="2024-03-01").model
        == river.best("d", as_of=datetime(2024, 3, 1, 10, tzinfo=UTC)).model
        == "q"
    )


def test_settings_and_datasets_as_they_stood(river):
    river.configure("d", unit="mg/L")
    river.record("later", [1], model="m")
    assert (river.configure("d", as_of="2024-02-15").unit, river.configure("d").unit) == (None, "mg/L")
    assert [(each.dataset, each.best) for each in river.datasets(as_of="2024-02-15")] == [("d", "p@1")]


def test_one_write_is_one_change_of_winner(tracker):
    tracker.record_many("d", {"observed": [0.0, 1.0], "a": [5, 5], "b": [2, 2], "c": [9, 9]})
    assert column(tracker.timeline("d"), "model") == ["b"]
    assert column(tracker.timeline("d", model=["a", "c"]), "model") == ["a"]
    assert column(tracker.timeline("d", metric="n_positive"), "model") == ["a"]


def test_the_named_since_ranks_the_challenger(tracker):
    times = [f"2024-01-01 0{hour}:00" for hour in range(6)]
    tracker.record("d", {"time": times, "observed": range(6), "predicted": range(5, 11)}, model="veteran")
    tracker.record("d", {"time": times[4:], "predicted": [5, 6]}, model="recruit")
    best = tracker.best("d")
    assert (best.model, best.challenger) == ("veteran", "recruit@1")
    assert "1.000 against 5.000" in best.note
    assert tracker.best("d", since=best.note.split("--since ")[1].split()[0]).model == "recruit"
    tracker.record("d", {"time": times, "predicted": range(6)}, model="perfect")
    assert tracker.best("d").challenger is None
    assert "perfect@1" in tracker.leaderboard("d")[-1].note


def test_the_basis_and_its_alternatives(local):
    local.add_samples("d", {"date": [f"2024-01-0{day}" for day in range(1, 6)], "observed": [0, 1, 2, 3, 4]})
    local.record("d", [5, 6, 2, 8, 9], model="full")
    local.record("d", [1, 2, np.nan, 4, 5], model="gap")
    assert (local.best("d").model, local.best("d").n_dropped, local.best("d").coverage) == ("gap", 1, 0.8)
    assert local.best("d", min_coverage="100%").model == "full"
    local.record("d", [9, np.nan, np.nan, np.nan, np.nan], model="short")
    assert column(local.leaderboard("d", common=True), "n") == [1, 1, 1]
    with refused("two pairs"):
        local.best("d", metric="nse", model="short")


def test_scores_equal_to_twelve_digits_share_a_rank(tracker):
    tracker.record_many("d", {"observed": [0.0], "late": [1 + 1e-9], "first": [1 + 1e-13], "second": [1.0]})
    expected = [("first", 1), ("second", 1), ("late", 3)]
    assert list(tracker.leaderboard("d").tuples(["model", "rank"])) == expected
    assert list(tracker.sql("SELECT model, rank FROM leaderboard ORDER BY rank, model").tuples()) == expected


def test_chosen_columns_and_params(river):
    board = river.leaderboard("d", columns="RMSE, alpha,params.n", top=1)
    assert board.to_pandas().to_dict("records") == [
        {"rank": 1, "model": "q", "version": "1", "rmse": 2, "alpha": "9", "params.n": "1"}
    ]
    with refused("'alpha'"):
        river.leaderboard("d", columns="alfa")


def test_aliases_and_their_history(river):
    river.promote("d", "p", at="2024-04-01")
    river.promote("d", "@best", alias="staging", at="2024-04-02")
    holders = river.promote("d", "@staging", at="2024-05-01")
    assert [(each.model, each.until) for each in holders] == [("p", datetime(2024, 5, 1, tzinfo=UTC)), ("q", None)]
    assert river.promote("d", "q") == holders
    assert river.show("d", "@production", as_of="2024-04-30").model == "p"
    for forbidden in (lambda: river.archive("d", "q@1"), lambda: river.delete("d", "q@1", yes=True)):
        with refused("q@1 is @", "promote"):
            forbidden()
    with refused("p@1"):
        river.archive("d", "p")
    river.archive("d", "p@1")
    with refused("restore"):
        river.promote("d", "p")
    assert list(river.sql("SELECT aliases, archived FROM versions ORDER BY model").tuples()) == [
        (None, True),
        ("staging,production", False),
    ]


def test_the_views_have_the_columns_of_the_commands(river, db):
    assert list(river.sql("SELECT * FROM history ORDER BY recorded_at").tuples()) == list(river.history("d").tuples())
    assert river.sql("SELECT * FROM history").names == river.history("d").names
    assert river.sql("SELECT * FROM pairs").names[:9] == river.pairs("d", "p").names
    assert directly(db, "SELECT model, rmse FROM leaderboard ORDER BY rmse") == [("q", 2), ("p", 3)]
    assert river.datasets()[0].to_dict() == {
        "dataset": "d",
        "revision": 1,
        "n_samples": 4,
        "n_censored": 0,
        "n_versions": 2,
        "unit": None,
        "best": "q@1",
        "rmse": 2,
    }


def test_times_in_views_keep_fractions_and_early_years(tracker):
    times = [datetime(1901, 1, 1, 0, 0, 0, 250_000, UTC), datetime(2300, 1, 1, 0, 0, 0, 1, UTC)]
    tracker.add_samples("d", {"time": times, "observed": [1, 2]})
    assert [row["time"] for row in tracker.sql("SELECT time FROM samples ORDER BY time")] == times


def test_equal_coverage_is_answered_without_reading_predictions(tracker, db):
    for month, error in enumerate([3, 1, 2], 1):
        tracker.record("d", [error], ids=["a"], observed=[0], model="m", at=f"2024-0{month}-01")
    directly(db, "UPDATE gof_prediction_chunk SET data = ''")
    assert tracker.best("d", as_of="2024-01-31").version == "1"
    assert column(tracker.timeline("d", metric="mae"), "version") == ["1", "2"]
    assert tracker.record("d", by_id("predicted", a=0), model="other").rmse == tracker.best("d").rmse == 0
