"""Predictions are stored once, in chunks; SQL gets the pairs from arrays."""

import io

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

from gof_tracker.storage import schema
from gof_tracker.storage.database import Database
from tests.helpers import column, directly, refused

DAYS = pd.date_range("2024-01-01", periods=30)


def test_small_deliveries_are_merged_keep_their_events_and_open_without_gof(tracker, db):
    tracker.add_samples("d", np.zeros(30), times=DAYS)
    for number, day in enumerate(DAYS):
        tracker.record("d", [number], times=[day], model="m", at=day)
    tracker.record("d", [None, 99], times=DAYS[:2], model="m", version=1, replace=True)
    chunks = directly(db, "SELECT data FROM gof_prediction_chunk ORDER BY part")
    stored = pd.concat(pyarrow.parquet.read_table(io.BytesIO(data)).to_pandas() for (data,) in chunks)
    assert len(chunks) <= 3
    assert list(stored["event"]) == [*range(2, 33), 32]
    np.testing.assert_array_equal(stored["value"], [*range(30), np.nan, 99])
    assert column(tracker.pairs("d", "m", as_of=DAYS[9]), "predicted") == list(range(10))
    assert column(tracker.pairs("d", "m"), "predicted") == [99, *range(2, 30)]
    assert not tracker.verify()


@pytest.mark.parametrize("damage", ["one bit", "cut short", "lost", "mislabelled"])
def test_verify_finds_a_damaged_chunk_even_if_no_sample_pairs_with_it(tracker, db, damage):
    tracker.record("d", np.arange(30.0), times=DAYS, model="m")
    ((data,),) = directly(db, "SELECT data FROM gof_prediction_chunk")
    middle, chunks = len(data) // 3, schema.prediction_chunk
    statements = {
        "one bit": chunks.update().values(data=data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]),
        "cut short": chunks.update().values(data=data[:middle]),
        "lost": chunks.delete(),
        "mislabelled": chunks.update().values(last_key=0),
    }
    database = Database(db)
    with database.write("d") as session:
        session.run(statements[damage])
    database.close()
    (fault,) = tracker.verify()
    assert (fault.version, "predictions" in fault.subject) == ("m@1", True)
    if damage in ("one bit", "cut short"):
        with refused("damaged", "gof verify"):
            tracker.add_samples("d", [1.0], times=DAYS[:1])
    tracker.delete("d", "m@1", yes=True)
    assert not tracker.verify()


@pytest.mark.parametrize("share", [1, 0.7, 0.05])
def test_any_client_gets_every_digit_of_dense_and_sparse_pairs(tracker, db, share):
    random = np.random.default_rng(0)
    values = random.normal(size=20_000) * 10.0 ** random.integers(-20, 20, 20_000)
    values[:4] = [2, 1e15, 5e-324, -0.0]
    predicts = (random.random(len(values)) < share) | (np.arange(len(values)) < 4)
    ids = np.arange(len(values))
    tracker.add_samples("d", np.ones(19_000), ids=ids[:19_000])
    tracker.record("d", values[predicts], ids=ids[predicts], model="m")
    tracker.add_samples("d", np.ones(1_000), ids=ids[19_000:])
    found = directly(db, "SELECT sample_id, predicted, error FROM pairs ORDER BY CAST(sample_id AS INTEGER)")
    assert found == [(str(id), value, value - 1) for id, value in zip(ids[predicts], values[predicts], strict=True)]
    assert {type(predicted) for _, predicted, _ in found} == {float}
    assert not tracker.verify()


def test_a_mean_that_overflows_does_not_break_the_view(tracker, db):
    tracker.add_samples("d", [1.0, 1.0], times=DAYS[:2], match="daily")
    tracker.record("d", [1.7e308, 1.7e308, 3], times=[DAYS[0], DAYS[0] + pd.Timedelta("1h"), DAYS[1]], model="m")
    assert directly(db, "SELECT predicted FROM pairs ORDER BY 1") == [(3,), (np.inf,)]
    assert not tracker.verify()


def test_a_write_is_ranked_once_at_its_end(tracker):
    tracker.record_many("d", {"observed": [0.0], "a": [5], "b": [2], "c": [9]})
    assert column(tracker.history("d"), "new_best") == [False, True, False]
    assert list(tracker.timeline("d").tuples(["model", "rmse", "cause"])) == [("b", 2, "run")]


def test_the_samples_of_a_run_can_be_what_changes_the_winner(tracker):
    tracker.record_many("d", {"id": ["x", "y"], "observed": [0, None], "a": [1, 9], "b": [2, 2]})
    tracker.record("d", {"id": ["x", "y"], "observed": [0, 0], "predicted": [7, 7]}, model="c")
    assert list(tracker.timeline("d").tuples(["model", "cause"])) == [("a", "run"), ("b", "samples")]
    assert tracker.timeline("d", model=["a", "b", "c"]) == tracker.timeline("d")
