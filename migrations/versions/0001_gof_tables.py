"""The tables and the views."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

BULK_TABLES = {"gof_label": "dataset", "gof_sample": "dataset", "gof_prediction": "version", "gof_match": "version"}
STATISTICS = (
    "n, mean_error, mare_pct, mse, rmse, r2, nse, n_negative, n_positive, sign_p, sign_z, n_zero,"
    " n_zero_observed, mae, max_error, pbias_pct, r, kge_2009, kge_2012, rsr"
)


def upgrade() -> None:
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    _create_tables()
    if not on_sqlite:
        for table, owner in BULK_TABLES.items():
            _check_owner_by_statement(table, owner)
        for table in ("gof_label_block", "gof_sample_block", "gof_prediction_block"):
            op.execute(f"ALTER TABLE {table} ALTER data SET STORAGE EXTERNAL")  # compressing costs more than it saves
    for name, query in _views(on_sqlite).items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _check_owner_by_statement(table: str, owner: str) -> None:
    """PostgreSQL checks a foreign key row by row, which is 70% of a bulk load. This checks each owner once."""
    parent, column = f"gof_{owner}", f"{owner}_id"
    op.drop_constraint(f"fk_{table}_{parent}", table)
    op.execute(f"""CREATE FUNCTION {table}_owner() RETURNS trigger
        LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
        IF TG_TABLE_NAME = '{parent}' THEN
            IF OLD.id IS DISTINCT FROM NEW.id AND EXISTS (SELECT FROM {table} WHERE {column} = OLD.id) THEN
                RAISE foreign_key_violation USING MESSAGE = '{table} still refers to this {parent}';
            END IF;
        ELSIF EXISTS (SELECT FROM (SELECT DISTINCT {column} FROM written) w
            WHERE NOT EXISTS (SELECT FROM {parent} WHERE id = w.{column} FOR KEY SHARE)) THEN
            RAISE foreign_key_violation USING MESSAGE = '{table} refers to no {parent}';
        END IF;
        RETURN NULL;
        END $$""")
    by_statement = "REFERENCING NEW TABLE AS written FOR EACH STATEMENT"
    for name, when in {
        "added": f"INSERT ON {table} {by_statement}",
        "changed": f"UPDATE ON {table} {by_statement}",
        "orphaned": f"DELETE OR UPDATE OF id ON {parent} FOR EACH ROW",
    }.items():
        op.execute(f"CREATE TRIGGER {table}_{name} AFTER {when} EXECUTE FUNCTION {table}_owner()")


def _views(on_sqlite: bool) -> dict[str, str]:
    def time(micros: str) -> str:
        if not on_sqlite:
            return f"(to_timestamp({micros} / 1000000) + {micros} % 1000000 * interval '1 microsecond')"
        fraction = f"({micros} % 1000000 + 1000000) % 1000000"
        return (
            f"(datetime(({micros} - {fraction}) / 1000000, 'unixepoch')"
            f" || CASE WHEN {fraction} = 0 THEN '' ELSE printf('.%06d', {fraction}) END)"
        )

    def about(recorded_at: str, own_pairs: str) -> str:
        return f"""{version}, r.number AS revision, {time(recorded_at)} AS recorded_at,
            r.n_samples, r.n_censored,
            CAST({own_pairs} AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0) AS coverage,
            s.{STATISTICS.replace(", ", ", s.")}"""

    def label(kind: int, code: str) -> str:
        return f"(SELECT label FROM gof_label WHERE dataset_id = d.id AND kind = {kind} AND code = {code})"

    version = "d.name AS dataset, v.model, v.version"
    versions = "gof_dataset d JOIN gof_version v ON v.dataset_id = d.id"
    now = """JOIN gof_revision r ON r.dataset_id = d.id
        AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id)"""
    last_run = "(SELECT max(event) FROM gof_run WHERE version_id = v.id)"
    sample = f"""CASE WHEN r.keyed_by IN ('time', 'site and time') THEN CAST(s.number AS TEXT)
            WHEN s.slot >= 0 THEN CAST(s.slot AS TEXT) ELSE {label(0, "s.slot")} END AS sample_id,
        {label(1, "s.site")} AS site, {time("s.time")} AS time"""
    sample_holds = """s.observed IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM gof_sample later
        WHERE later.dataset_id = s.dataset_id AND later.number = s.number AND later.event > s.event)
        AND s.event >= r.first_event"""
    scored = """CASE WHEN s.censored = 0 OR r.censored = 'limit' THEN s.observed
        WHEN s.censored = -1 AND r.censored = 'half' THEN s.observed / 2 END"""
    # Subqueries and LEFT JOINs keep the order of the joins, which SQLite would otherwise guess.
    predicted = """CASE WHEN coalesce(r.matching, 'exact') = 'exact' THEN (
            SELECT value FROM gof_prediction
            WHERE version_id = v.id AND series = s.series AND slot = s.slot AND event >= r.first_event
            ORDER BY event DESC LIMIT 1)
        ELSE (SELECT predicted FROM gof_match WHERE version_id = v.id AND sample = s.number) END"""
    return {
        "leaderboard": f"""SELECT {about("v.recorded_at", "s.n_own")},
                rank() OVER (PARTITION BY d.name ORDER BY s.sort_key) AS rank, s.note
            FROM {versions} {now} JOIN gof_standing s ON s.version_id = v.id WHERE s.sort_key IS NOT NULL""",
        "versions": f"""SELECT {about("v.recorded_at", "s.n")},
                row_number() OVER (PARTITION BY d.name, v.model ORDER BY v.id) AS version_order,
                (SELECT equation FROM gof_run WHERE version_id = v.id AND event = {last_run}) AS equation,
                (SELECT {"group_concat" if on_sqlite else "string_agg"}(alias, ',') FROM (
                    SELECT alias FROM gof_event e
                    WHERE e.version_id = v.id AND e.kind = 'promote' AND NOT EXISTS (
                        SELECT 1 FROM gof_event later
                        WHERE later.dataset_id = e.dataset_id AND later.kind = 'promote'
                            AND later.alias = e.alias AND later.number > e.number)
                    ORDER BY e.number) held) AS aliases,
                coalesce((SELECT kind = 'archive' FROM gof_event
                    WHERE version_id = v.id AND kind IN ('archive', 'restore')
                    ORDER BY number DESC LIMIT 1), FALSE) AS archived
            FROM {versions} {now} JOIN gof_snapshot s ON s.version_id = v.id
                AND s.event = (SELECT max(event) FROM gof_snapshot WHERE version_id = v.id)""",
        "history": f"""SELECT {about("e.recorded_at", "s.n")}
            FROM {versions} JOIN gof_snapshot s ON s.version_id = v.id
            LEFT JOIN gof_event e ON e.dataset_id = d.id AND e.number = s.event
            LEFT JOIN gof_revision r ON r.dataset_id = d.id AND r.number = e.revision""",
        "runs": f"""SELECT {version}, {time("e.recorded_at")} AS recorded_at, u.n_predictions, u.note,
                u.file_name, u.file_hash, u.git_commit, u.git_dirty, u.recorded_by
            FROM {versions} JOIN gof_run u ON u.version_id = v.id
            LEFT JOIN gof_event e ON e.dataset_id = d.id AND e.number = u.event""",
        "version_params": f"""SELECT {version}, p.name, p.value, p.number
            FROM {versions} JOIN gof_param p ON p.version_id = v.id AND p.event = {last_run}""",
        "samples": f"""SELECT d.name AS dataset, {sample}, s.observed,
                CASE s.censored WHEN -1 THEN '<' WHEN 1 THEN '>' END AS censored
            FROM gof_dataset d {now} JOIN gof_sample s ON s.dataset_id = d.id WHERE {sample_holds}""",
        "pairs": f"""SELECT p.*, predicted - observed AS error FROM (
                SELECT {version}, {sample}, {scored} AS observed, {predicted} AS predicted
                FROM {versions} {now} JOIN gof_sample s ON s.dataset_id = d.id WHERE {sample_holds}
            ) p WHERE observed IS NOT NULL AND predicted IS NOT NULL""",
    }


def _statistics() -> list[sa.Column[Any]]:
    return [
        sa.Column(name, sa.Integer(), nullable=False)
        if name == "n" or name.startswith("n_")
        else sa.Column(name, sa.Double())
        for name in STATISTICS.split(", ")
    ]


def _create_tables() -> None:
    op.create_table(
        "gof_dataset",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gof_dataset")),
        sa.UniqueConstraint("name", name=op.f("uq_gof_dataset_name")),
    )
    op.create_table(
        "gof_basis",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("shapers", sa.Text(), nullable=False),
        sa.Column("n_dropped", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_basis_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", name=op.f("pk_gof_basis")),
    )
    op.create_table(
        "gof_label",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("code", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_label_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", "kind", "code", name=op.f("pk_gof_label")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_gof_label_text", "gof_label", ["dataset_id", "kind", "label"], unique=True)
    op.create_table(
        "gof_label_block",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("code", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_label_block_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", "kind", "code", name=op.f("pk_gof_label_block")),
    )
    op.create_table(
        "gof_model",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_model_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", "name", name=op.f("pk_gof_model")),
    )
    op.create_table(
        "gof_revision",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("first_event", sa.Integer(), nullable=False),
        sa.Column("keyed_by", sa.Text()),
        sa.Column("times", sa.Text()),
        sa.Column("whole_days", sa.Boolean(), nullable=False),
        sa.Column("sole_site", sa.Integer(), nullable=False),
        sa.Column("n_positions", sa.Integer(), nullable=False),
        sa.Column("next_sample", sa.Integer(), nullable=False),
        sa.Column("n_samples", sa.Integer(), nullable=False),
        sa.Column("n_censored", sa.Integer(), nullable=False),
        sa.Column("n_scorable", sa.Integer(), nullable=False),
        sa.Column("matching", sa.Text()),
        sa.Column("tolerance", sa.BigInteger()),
        sa.Column("censored", sa.Text(), nullable=False),
        sa.Column("min_coverage", sa.Double()),
        sa.Column("tz", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.CheckConstraint("censored IN ('exclude', 'limit', 'half')", name=op.f("ck_gof_revision_censored")),
        sa.CheckConstraint(
            "keyed_by IN ('id', 'position', 'time', 'site and time')", name=op.f("ck_gof_revision_keyed_by")
        ),
        sa.CheckConstraint(
            "matching IN ('exact', 'nearest', 'linear', 'daily')", name=op.f("ck_gof_revision_matching")
        ),
        sa.CheckConstraint("times IN ('clock', 'instant', 'local')", name=op.f("ck_gof_revision_times")),
        sa.CheckConstraint("min_coverage BETWEEN 0 AND 1", name=op.f("ck_gof_revision_min_coverage")),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_revision_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", "number", name=op.f("pk_gof_revision")),
    )
    op.create_table(
        "gof_sample",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("series", sa.Integer(), nullable=False),
        sa.Column("slot", sa.BigInteger(), nullable=False),
        sa.Column("observed", sa.Double()),
        sa.Column("censored", sa.Integer(), nullable=False),
        sa.Column("site", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger()),
        sa.Column("attributes", sa.Integer(), nullable=False),
        sa.CheckConstraint("abs(observed) <= 1.7976931348623157e308", name=op.f("ck_gof_sample_finite")),
        sa.CheckConstraint("censored BETWEEN -1 AND 1", name=op.f("ck_gof_sample_censored")),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_sample_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", "number", "event", name=op.f("pk_gof_sample")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gof_sample_block",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("first_slot", sa.BigInteger(), nullable=False),
        sa.Column("last_slot", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_sample_block_gof_dataset")),
        sa.PrimaryKeyConstraint("dataset_id", "event", "part", name=op.f("pk_gof_sample_block")),
    )
    op.create_index("ix_gof_sample_block_slots", "gof_sample_block", ["dataset_id", "last_slot", "first_slot"])
    op.create_table(
        "gof_version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("first_event", sa.Integer(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id", "model"], ["gof_model.dataset_id", "gof_model.name"], name=op.f("fk_gof_version_gof_model")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gof_version")),
        sa.UniqueConstraint("dataset_id", "model", "version", name=op.f("uq_gof_version_dataset_id_model_version")),
    )
    op.create_index("ix_gof_version_order", "gof_version", ["dataset_id", "model", "id"])
    op.create_table(
        "gof_event",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("holds_from", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer()),
        sa.Column("alias", sa.Text()),
        sa.CheckConstraint(
            "kind IN ('samples', 'configure', 'run', 'archive', 'restore', 'promote')", name=op.f("ck_gof_event_kind")
        ),
        sa.ForeignKeyConstraint(
            ["dataset_id", "revision"],
            ["gof_revision.dataset_id", "gof_revision.number"],
            name=op.f("fk_gof_event_gof_revision"),
        ),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_event_gof_version")),
        sa.PrimaryKeyConstraint("dataset_id", "number", name=op.f("pk_gof_event")),
    )
    op.create_index("ix_gof_event_kind", "gof_event", ["dataset_id", "kind"])
    op.create_index("ix_gof_event_version", "gof_event", ["version_id", "kind", "number"])
    op.create_table(
        "gof_match",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("sample", sa.Integer(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_match_gof_version")),
        sa.PrimaryKeyConstraint("version_id", "sample", name=op.f("pk_gof_match")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gof_prediction",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("series", sa.Integer(), nullable=False),
        sa.Column("slot", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double()),
        sa.CheckConstraint("abs(value) <= 1.7976931348623157e308", name=op.f("ck_gof_prediction_finite")),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_prediction_gof_version")),
        sa.PrimaryKeyConstraint("version_id", "series", "slot", "event", name=op.f("pk_gof_prediction")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gof_prediction_block",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("first_slot", sa.BigInteger(), nullable=False),
        sa.Column("last_slot", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_prediction_block_gof_version")),
        sa.PrimaryKeyConstraint("version_id", "event", "part", name=op.f("pk_gof_prediction_block")),
    )
    op.create_index("ix_gof_prediction_block_slots", "gof_prediction_block", ["version_id", "last_slot", "first_slot"])
    op.create_table(
        "gof_run",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("n_predictions", sa.Integer(), nullable=False),
        sa.Column("equation", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("file_name", sa.Text()),
        sa.Column("file_hash", sa.Text()),
        sa.Column("git_commit", sa.Text()),
        sa.Column("git_dirty", sa.Boolean()),
        sa.Column("recorded_by", sa.Text()),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_run_gof_version")),
        sa.PrimaryKeyConstraint("version_id", "event", name=op.f("pk_gof_run")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gof_snapshot",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("moments", sa.LargeBinary(), nullable=False),
        *_statistics(),
        sa.CheckConstraint("n >= 0 AND rmse >= 0", name=op.f("ck_gof_snapshot_not_negative")),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_snapshot_gof_version")),
        sa.PrimaryKeyConstraint("version_id", "event", name=op.f("pk_gof_snapshot")),
    )
    op.create_table(
        "gof_standing",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("sort_key", sa.Double()),
        sa.Column("n_own", sa.Integer(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("beats_winner", sa.Boolean(), nullable=False),
        *_statistics(),
        sa.ForeignKeyConstraint(["dataset_id"], ["gof_dataset.id"], name=op.f("fk_gof_standing_gof_dataset")),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_standing_gof_version")),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_gof_standing")),
    )
    op.create_index("ix_gof_standing_order", "gof_standing", ["dataset_id", "sort_key", "version_id"])
    op.create_table(
        "gof_lead",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer()),
        sa.Column("rmse", sa.Double()),
        sa.ForeignKeyConstraint(
            ["dataset_id", "event"], ["gof_event.dataset_id", "gof_event.number"], name=op.f("fk_gof_lead_gof_event")
        ),
        sa.ForeignKeyConstraint(["version_id"], ["gof_version.id"], name=op.f("fk_gof_lead_gof_version")),
        sa.PrimaryKeyConstraint("dataset_id", "event", name=op.f("pk_gof_lead")),
    )
    op.create_index("ix_gof_lead_version", "gof_lead", ["version_id"])
    op.create_table(
        "gof_param",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("number", sa.Double()),
        sa.ForeignKeyConstraint(
            ["version_id", "event"], ["gof_run.version_id", "gof_run.event"], name=op.f("fk_gof_param_gof_run")
        ),
        sa.PrimaryKeyConstraint("version_id", "event", "name", name=op.f("pk_gof_param")),
        sqlite_with_rowid=False,
    )
