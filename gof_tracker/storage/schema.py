"""The tables, as the migrations must leave them. Times are microseconds since 1970.

A row that carries an `event` holds from that event until a later row for the same thing, so the state at
any moment is a prefix of the log. Tables below the line "derived" can be rebuilt from those above it.
"""

from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from gof_tracker.evaluation.statistics.table import STORED

# On PostgreSQL, triggers check these tables' foreign keys once for each statement.
BULK_TABLES = ("gof_label", "gof_sample")

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def _key(name: str, kind: Any = Integer) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = Integer) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _owner(table: str, primary_key: bool = True) -> Column[int]:
    reference = ForeignKey(f"gof_{table}.id")
    return Column(f"{table}_id", Integer, reference, primary_key=primary_key, nullable=False)


def _finite(name: str) -> CheckConstraint:
    return CheckConstraint(f"abs({name}) <= 1.7976931348623157e308", name="finite")


def _statistics() -> list[Column[Any]]:
    return [_required(name) if entry.is_count else Column(name, Double) for name, entry in STORED.items()]


def _chunks(name: str, owner: str, *further: Column[Any]) -> Table:
    """Each is a Parquet file, with its CRC-32 and what a reader needs to know to skip it."""
    return Table(
        name,
        metadata,
        _owner(owner),
        _key("part"),
        _required("first_event"),
        _required("first_key", BigInteger),
        _required("last_key", BigInteger),
        _required("first_site"),
        _required("last_site"),
        _required("n_rows"),
        _required("checksum", BigInteger),
        _required("data", LargeBinary),
        *further,
        Index(f"ix_{name}_keys", f"{owner}_id", "last_key", "first_key"),
    )


dataset = Table(
    "gof_dataset", metadata, Column("id", Integer, primary_key=True), Column("name", Text, nullable=False, unique=True)
)

revision = Table(
    "gof_revision",
    metadata,
    _owner("dataset"),
    _key("number"),
    _required("first_event"),
    Column("keyed_by", Text),
    Column("times", Text),
    _required("whole_days", Boolean),
    _required("sole_site"),
    _required("n_positions"),
    _required("next_sample"),
    _required("n_samples"),
    _required("n_censored"),
    _required("n_scorable"),
    Column("matching", Text),
    Column("tolerance", BigInteger),
    _required("censored", Text),
    Column("min_coverage", Double),
    Column("tz", Text),
    Column("unit", Text),
    Column("axis", Text),
    Column("monthly", Boolean),
    CheckConstraint("keyed_by IN ('id', 'position', 'time', 'site and time')", name="keyed_by"),
    CheckConstraint("times IN ('clock', 'instant', 'local')", name="times"),
    CheckConstraint("matching IN ('exact', 'nearest', 'linear', 'daily', 'monthly')", name="matching"),
    CheckConstraint("censored IN ('exclude', 'limit', 'half')", name="censored"),
    CheckConstraint("axis IN ('lead', 'issued', 'repeat')", name="axis"),
    CheckConstraint("min_coverage BETWEEN 0 AND 1", name="min_coverage"),
)

# Outlives its versions, so that a deleted version's number is not given again.
model = Table("gof_model", metadata, _owner("dataset"), _key("name", Text), _required("last_number", BigInteger))

version = Table(
    "gof_version",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("dataset_id"),
    _required("model", Text),
    _required("version", Text),
    _required("first_event"),
    _required("recorded_at", BigInteger),
    Column("params_digest", BigInteger),  # derived: finds the version with some params among thousands
    ForeignKeyConstraint(["dataset_id", "model"], ["gof_model.dataset_id", "gof_model.name"]),
    UniqueConstraint("dataset_id", "model", "version"),
    Index("ix_gof_version_order", "dataset_id", "model", "id"),
    Index("ix_gof_version_params", "dataset_id", "model", "params_digest", "id"),
)

event = Table(
    "gof_event",
    metadata,
    _key("dataset_id"),
    _key("number"),
    _required("kind", Text),
    _required("recorded_at", BigInteger),
    _required("holds_from", BigInteger),
    _required("revision"),
    Column("version_id", Integer, ForeignKey("gof_version.id")),
    Column("alias", Text),
    Column("write", Integer),  # the number of the first event of the same transaction
    ForeignKeyConstraint(["dataset_id", "revision"], ["gof_revision.dataset_id", "gof_revision.number"]),
    CheckConstraint("kind IN ('samples', 'configure', 'run', 'archive', 'restore', 'promote', 'tag')", name="kind"),
    Index("ix_gof_event_kind", "dataset_id", "kind"),
    Index("ix_gof_event_version", "version_id", "kind", "number"),
)

label = Table(
    "gof_label",
    metadata,
    _owner("dataset"),
    _key("kind"),
    _key("code"),
    _required("label", Text),
    Index("ix_gof_label_text", "dataset_id", "kind", "label", unique=True),
    sqlite_with_rowid=False,
)

sample = Table(
    "gof_sample",
    metadata,
    _owner("dataset"),
    _key("number"),
    _key("event"),
    _required("key_site"),
    _required("time_or_id", BigInteger),
    Column("observed", Double),
    _required("censored"),
    _required("site"),
    Column("time", BigInteger),
    _required("attributes"),
    _finite("observed"),
    CheckConstraint("censored BETWEEN -1 AND 1", name="censored"),
    sqlite_with_rowid=False,
)

run = Table(
    "gof_run",
    metadata,
    _owner("version"),
    _key("event"),
    _required("n_predictions"),
    Column("equation", Text),
    Column("note", Text),
    Column("file_name", Text),
    Column("file_hash", Text),
    Column("git_commit", Text),
    Column("git_dirty", Boolean),
    Column("recorded_by", Text),
    sqlite_with_rowid=False,
)

param = Table(
    "gof_param",
    metadata,
    _key("version_id"),
    _key("event"),
    _key("name", Text),
    _required("value", Text),
    Column("number", Double),
    ForeignKeyConstraint(["version_id", "event"], ["gof_run.version_id", "gof_run.event"]),
    sqlite_with_rowid=False,
)

# An empty value removes the tag.
tag = Table(
    "gof_tag",
    metadata,
    _owner("version"),
    _key("name", Text),
    _key("event"),
    _required("value", Text),
    sqlite_with_rowid=False,
)

# Samples up to this time are not scored. NULL takes an earlier row back.
training = Table(
    "gof_training", metadata, _owner("dataset"), _owner("version"), _key("event"), Column("trained_until", BigInteger)
)

# The only copy of the predictions. `levels` is a JSON array, and `quantiles` a second file with a column for each.
prediction_chunk = _chunks(
    "gof_prediction_chunk",
    "version",
    Column("levels", Text),
    Column("quantiles_checksum", BigInteger),
    Column("quantiles", LargeBinary),
)

snapshot = Table(
    "gof_snapshot",
    metadata,
    _owner("version"),
    _key("event"),
    _required("digest", BigInteger),
    _required("moments", LargeBinary),
    *_statistics(),
    Column("n_covered", Integer),  # samples, where they are not `n`
    Column("pinball", LargeBinary),
    Column("largest_errors", LargeBinary),
    CheckConstraint("n >= 0 AND rmse >= 0", name="not_negative"),
)

# ---- derived ----

sample_chunk = _chunks("gof_sample_chunk", "dataset")

label_block = Table(
    "gof_label_block", metadata, _owner("dataset"), _key("kind"), _key("code"), _required("data", LargeBinary)
)

# Today's pairs, for the `pairs` view. A sample's number is `first_sample` and an offset. Without `offsets`, they
# are the positions in `predicted`; on SQLite that is a JSON array, or an object whose keys they are.
pair_array = Table(
    "gof_pair_array",
    metadata,
    _owner("version"),
    _key("first_sample"),
    Column("offsets", ARRAY(Integer).with_variant(Text, "sqlite")),
    _required("predicted", ARRAY(Double).with_variant(Text, "sqlite")),
)

# The same for pairs with an axis or quantiles. NaN is NULL, and so is an array that no pair has a value for. On SQLite
# only `predicted` is filled: with a JSON array that has an array of the five values for each pair.
forecast_array = Table(
    "gof_forecast_array",
    metadata,
    _owner("version", primary_key=False),
    Column("sample", ARRAY(Integer).with_variant(Text, "sqlite")),
    _required("predicted", ARRAY(Double).with_variant(Text, "sqlite")),
    Column("lead", ARRAY(Double).with_variant(Text, "sqlite")),
    Column("axis", ARRAY(BigInteger).with_variant(Text, "sqlite")),
    Column("wis", ARRAY(Double).with_variant(Text, "sqlite")),
    Index("ix_gof_forecast_array_version", "version_id"),
)

site_sums = Table(
    "gof_site_sums",
    metadata,
    _owner("version"),
    _required("event"),  # of the snapshot that they add up to
    _required("totals", Text),  # a JSON array: the means whose totals follow the moments in `data`
    _required("checksum", BigInteger),
    _required("data", LargeBinary),
)

basis = Table(
    "gof_basis",
    metadata,
    _owner("dataset"),
    _required("shared_by", Text),
    _required("n_dropped"),
    Column("obstacle", Text),
    _required("contested", Boolean),
)

standing = Table(
    "gof_standing",
    metadata,
    _owner("version"),
    _owner("dataset", primary_key=False),
    Column("sort_key", Double),
    _required("n_own"),
    *_statistics(),
    Column("n_in_basis", Integer),
    Column("variation", Double),
    Column("n_shared", Integer),
    Column("own_score", Double),
    Column("winner_score", Double),
    Column("beats_winner", Boolean),
    _required("n_covered"),
    Index("ix_gof_standing_order", "dataset_id", "sort_key", "version_id"),
)

winner = Table(
    "gof_winner",
    metadata,
    _key("dataset_id"),
    _key("event"),
    Column("version_id", Integer, ForeignKey("gof_version.id")),
    Column("rmse", Double),
    Index("ix_gof_winner_version", "version_id"),
    ForeignKeyConstraint(["dataset_id", "event"], ["gof_event.dataset_id", "gof_event.number"]),
)
