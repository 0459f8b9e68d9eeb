"""A leaderboard over several datasets, and the table of their winners."""

import pandas as pd
import pytest

from tests.helpers import column, refused


@pytest.fixture
def constituents(tracker):
    for name, unit, errors in (
        ("nitrate", "mg/L", {"ar": 1, "glm": 2, "base": 4, "only": 0.5}),
        ("sediment", "t/d", {"ar": 300, "glm": 100, "base": 200}),
    ):
        tracker.add_samples(name, [1000, 2000], unit=unit)
        tracker.record_many(name, {"id": [0, 1]} | {model: [1000 + e, 2000 - e] for model, e in errors.items()})
    return tracker


def test_models_are_ranked_by_their_mean_rank(constituents, gof):
    board = constituents.leaderboard(["nitrate", "sediment"], baseline="base")
    assert list(board.tuples(["model", "rank", "mean_rank", "n_datasets"])) == [
        ("glm", 1, 2, 2),
        ("ar", 2, 2.5, 2),
        ("base", 3, 3, 2),
        ("only", None, 1, 1),
    ]
    assert column(board, "skill") == pytest.approx([0.5, 1 - (1.5 / 4) ** 0.5, 0, 1 - 0.5 / 4])
    assert (board[0].scores, board[3].note) == ({"nitrate": 2, "sediment": 100}, "is not ranked in 'sediment'")
    assert gof("leaderboard nitrate sediment --top 1").out.splitlines()[-1].split() == [
        "1",
        "glm@1",
        "2.000",
        "2.000",
        "100.0",
    ]
    narrowed = constituents.leaderboard(["nitrate", "sediment"], model=["ar", "only"])
    assert column(narrowed, "rank") == [1, None]
    with refused("--ties"):
        constituents.leaderboard(["nitrate", "sediment"], ties=True)


def test_versions_with_other_names_are_joined_by_model(local):
    for dataset, version in (("a", "1"), ("b", "2")):
        local.record(dataset, [1], observed=[0], model="m", version=version)
    assert "--per model" in local.leaderboard(["a", "b"]).notes[0]
    assert list(local.leaderboard(["a", "b"], per="model").tuples(["rank", "model", "version"])) == [(1, "m", None)]


def test_the_table_of_winners_is_ready_for_a_report(constituents, gof):
    constituents.add_samples("empty", [1])
    lines = gof("datasets --full --format markdown").out.splitlines()
    assert lines[0] == "| statistic | nitrate | sediment | acceptable |"
    assert lines[2:4] == ["| best | only@1 | glm@1 |  |", "| unit | mg/L | t/d |  |"]
    assert "'empty'" in lines[-1]
    assert gof("datasets sediment nitrate --full --columns kge_np --model ar -o table.xlsx").status == 0
    sheet = pd.read_excel("table.xlsx", index_col=0, engine="openpyxl")
    assert sheet.loc[["rmse", "best"], ["sediment", "nitrate"]].to_numpy().tolist() == [[300, 1], ["ar@1", "ar@1"]]
    assert "kge_np" in sheet.index
    assert column(constituents.datasets("sediment"), "best") == ["glm@1"]
