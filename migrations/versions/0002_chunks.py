"""Predictions once, in chunks; the pairs as arrays; rankings as facts; monthly matching; training; forecasts; tags.

Derived tables are left empty here, and are filled after the last migration.
"""

import logging
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

STATISTICS = (
    "n, mean_error, mare_pct, mse, rmse, r2, nse, n_negative, n_positive, sign_p, sign_z, n_zero,"
    " n_zero_observed, mae, max_error, pbias_pct, r, kge_2009, kge_2012, rsr"
)
SUCCEEDS = {
    "gof_prediction_chunk": "gof_prediction_block",
    "gof_sample_chunk": "gof_sample_block",
    "gof_pair_array": "gof_match",
    "gof_winner": "gof_lead",
}
# The new views, each with the old one whose grants it gets.
NEW_VIEWS = {
    "winners": "leaderboard",
    "sample_attributes": "samples",
    "version_tags": "version_params",
    "dataset_settings": "versions",
}
ROWS_PER_CHUNK = 32_768


def upgrade() -> None:
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    _create_tables(on_sqlite)
    _pack_predictions()
    _add_columns_for_views()
    for old, new in (("series", "key_site"), ("slot", "time_or_id")):  # the views follow
        op.execute(f"ALTER TABLE gof_sample RENAME COLUMN {old} TO {new}")
    # Replacing a view keeps its grants, and the views that users have built on it.
    for name, query in _views(on_sqlite).items():
        if name in NEW_VIEWS:
            _add_view(name, query, on_sqlite)
        elif on_sqlite:
            op.execute(f"DROP VIEW {name}")
            op.execute(f"CREATE VIEW {name} AS {query}")
        else:
            op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
    if on_sqlite:
        op.execute("PRAGMA legacy_alter_table = ON")  # else renaming a rebuilt table fails on every view that reads it
    _alter_tables()
    if on_sqlite:
        op.execute("PRAGMA legacy_alter_table = OFF")
    else:
        op.execute("DROP FUNCTION gof_prediction_owner, gof_match_owner CASCADE")
        for table in ("gof_label", "gof_sample"):
            _check_owner_in_own_schema(table)
        for new, old in SUCCEEDS.items():
            _copy_grants(old, new)
        _copy_grants("gof_run", "gof_training")
        _copy_grants("gof_param", "gof_tag")
        _copy_grants("gof_match", "gof_forecast_array")
        _copy_grants("gof_standing", "gof_site_sums")
    for old in ("gof_prediction", *SUCCEEDS.values()):
        op.drop_table(old)


def _create_tables(on_sqlite: bool) -> None:
    for name, owner in (("gof_prediction_chunk", "version"), ("gof_sample_chunk", "dataset")):
        op.create_table(
            name,
            sa.Column(f"{owner}_id", sa.Integer(), nullable=False),
            sa.Column("part", sa.Integer(), nullable=False),
            sa.Column("first_event", sa.Integer(), nullable=False),
            sa.Column("first_key", sa.BigInteger(), nullable=False),
            sa.Column("last_key", sa.BigInteger(), nullable=False),
            sa.Column("first_site", sa.Integer(), nullable=False),
            sa.Column("last_site", sa.Integer(), nullable=False),
            sa.Column("n_rows", sa.Integer(), nullable=False),
            sa.Column("checksum", sa.BigInteger(), nullable=False),
            sa.Column("data", sa.LargeBinary(), nullable=False),
            _owned_by(name, owner),
            sa.PrimaryKeyConstraint(f"{owner}_id", "part", name=op.f(f"pk_{name}")),
        )
        op.create_index(f"ix_{name}_keys", name, [f"{owner}_id", "last_key", "first_key"])
    op.create_table(
        "gof_pair_array",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("first_sample", sa.Integer(), nullable=False),
        sa.Column("offsets", sa.Text() if on_sqlite else sa.ARRAY(sa.Integer())),
        sa.Column("predicted", sa.Text() if on_sqlite else sa.ARRAY(sa.Double()), nullable=False),
        _owned_by("gof_pair_array", "version"),
        sa.PrimaryKeyConstraint("version_id", "first_sample", name=op.f("pk_gof_pair_array")),
    )
    op.add_column("gof_prediction_chunk", sa.Column("levels", sa.Text()))
    op.add_column("gof_prediction_chunk", sa.Column("quantiles_checksum", sa.BigInteger()))
    op.add_column("gof_prediction_chunk", sa.Column("quantiles", sa.LargeBinary()))
    forecasts = {
        "sample": sa.Integer,
        "predicted": sa.Double,
        "lead": sa.Double,
        "axis": sa.BigInteger,
        "wis": sa.Double,
    }
    op.create_table(
        "gof_forecast_array",
        sa.Column("version_id", sa.Integer(), nullable=False),
        *(
            sa.Column(name, sa.Text() if on_sqlite else sa.ARRAY(kind), nullable=name != "predicted")
            for name, kind in forecasts.items()
        ),
        _owned_by("gof_forecast_array", "version"),
    )
    op.create_index("ix_gof_forecast_array_version", "gof_forecast_array", ["version_id"])
    op.create_table(
        "gof_site_sums",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("totals", sa.Text(), nullable=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        _owned_by("gof_site_sums", "version"),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_gof_site_sums")),
    )
    op.create_table(
        "gof_winner",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer()),
        sa.Column("rmse", sa.Double()),
        sa.ForeignKeyConstraint(
            ["dataset_id", "event"], ["gof_event.dataset_id", "gof_event.number"], name=op.f("fk_gof_winner_gof_event")
        ),
        _owned_by("gof_winner", "version"),
        sa.PrimaryKeyConstraint("dataset_id", "event", name=op.f("pk_gof_winner")),
    )
    op.create_index("ix_gof_winner_version", "gof_winner", ["version_id"])
    op.create_table(
        "gof_training",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("trained_until", sa.BigInteger()),
        _owned_by("gof_training", "dataset"),
        _owned_by("gof_training", "version"),
        sa.PrimaryKeyConstraint("dataset_id", "version_id", "event", name=op.f("pk_gof_training")),
    )
    op.create_table(
        "gof_tag",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("event", sa.Integer(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        _owned_by("gof_tag", "version"),
        sa.PrimaryKeyConstraint("version_id", "name", "event", name=op.f("pk_gof_tag")),
        sqlite_with_rowid=False,
    )
    if not on_sqlite:  # compressing costs more than it saves
        chunks = ["prediction_chunk.data", "prediction_chunk.quantiles", "sample_chunk.data", "site_sums.data"]
        arrays = ["pair_array.offsets", "pair_array.predicted", *(f"forecast_array.{name}" for name in forecasts)]
        for column in chunks + arrays:
            op.execute(f"ALTER TABLE gof_{column.replace('.', ' ALTER ')} SET STORAGE EXTERNAL")


def _owned_by(table: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([f"{owner}_id"], [f"gof_{owner}.id"], name=op.f(f"fk_{table}_gof_{owner}"))


def _pack_predictions() -> None:
    """From the rows, which were the truth. NaN withdraws a prediction, as NULL did."""
    connection = op.get_bind()
    ranges = ("first_key", "last_key", "first_site", "last_site")
    names = ("version_id", "part", "first_event", *ranges, "n_rows", "checksum", "data")
    insert = sa.table("gof_prediction_chunk", *map(sa.column, names)).insert()
    query = sa.text("SELECT series, slot, value, event FROM gof_prediction WHERE version_id = :version")
    for version in connection.scalars(sa.text("SELECT id FROM gof_version")).all():
        rows = connection.execute(query.execution_options(yield_per=ROWS_PER_CHUNK), {"version": version})
        for part, chunk in enumerate(_chunks(rows)):
            connection.execute(insert, {"version_id": version, "part": part, **chunk})


def _chunks(rows: sa.Result[Any]) -> list[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet

    types = {"key_site": pa.int64(), "time_or_id": pa.int64(), "value": pa.float64(), "event": pa.int32()}
    layout = pa.schema((name, kind, False) for name, kind in types.items())
    batches = []
    for some in rows.partitions(ROWS_PER_CHUNK):
        site, key, value, event = zip(*some, strict=True)
        batches.append(
            pa.record_batch([site, key, pa.array(value, pa.float64()).fill_null(float("nan")), event], layout)
        )
    table = pa.Table.from_batches(batches, layout).sort_by(
        [(name, "ascending") for name in ("event", "key_site", "time_or_id")]
    )
    chunks = []
    for start in range(0, len(table), ROWS_PER_CHUNK):
        chunk, file = table.slice(start, ROWS_PER_CHUNK), pa.BufferOutputStream()
        deltas = {name: "DELTA_BINARY_PACKED" for name in types if name != "value"}
        pyarrow.parquet.write_table(chunk, file, column_encoding=deltas, use_dictionary=False, compression="none")
        data = bytes(file.getvalue())
        keys, sites = (pc.min_max(chunk[name]).as_py() for name in ("time_or_id", "key_site"))
        summary = {"first_event": chunk["event"][0].as_py(), "first_key": keys["min"], "last_key": keys["max"]}
        summary |= {"first_site": sites["min"], "last_site": sites["max"]}
        chunks.append({**summary, "n_rows": len(chunk), "checksum": zlib.crc32(data), "data": data})
    return chunks


def _add_columns_for_views() -> None:
    op.add_column("gof_revision", sa.Column("axis", sa.Text()))
    op.add_column("gof_snapshot", sa.Column("n_covered", sa.Integer()))
    op.add_column("gof_standing", sa.Column("n_covered", sa.Integer()))


def _alter_tables() -> None:
    op.add_column("gof_snapshot", sa.Column("pinball", sa.LargeBinary()))
    op.add_column("gof_snapshot", sa.Column("largest_errors", sa.LargeBinary()))
    with op.batch_alter_table("gof_revision") as table:
        table.add_column(sa.Column("monthly", sa.Boolean()))
        table.create_check_constraint(op.f("ck_gof_revision_axis"), "axis IN ('lead', 'issued', 'repeat')")
        table.drop_constraint(op.f("ck_gof_revision_matching"), type_="check")
        table.create_check_constraint(
            op.f("ck_gof_revision_matching"), "matching IN ('exact', 'nearest', 'linear', 'daily', 'monthly')"
        )
    op.add_column("gof_version", sa.Column("params_digest", sa.BigInteger()))
    op.create_index("ix_gof_version_params", "gof_version", ["dataset_id", "model", "params_digest", "id"])
    # The events of one transaction have one time.
    op.add_column("gof_event", sa.Column("write", sa.Integer()))
    op.execute("""UPDATE gof_event SET write = w.first FROM (
            SELECT dataset_id, recorded_at, min(number) AS first FROM gof_event GROUP BY dataset_id, recorded_at
        ) w WHERE w.dataset_id = gof_event.dataset_id AND w.recorded_at = gof_event.recorded_at""")
    with op.batch_alter_table("gof_event") as table:
        table.drop_constraint(op.f("ck_gof_event_kind"), type_="check")
        table.create_check_constraint(
            op.f("ck_gof_event_kind"), "kind IN ('samples', 'configure', 'run', 'archive', 'restore', 'promote', 'tag')"
        )
    op.execute("DELETE FROM gof_basis")
    op.execute("DELETE FROM gof_standing")
    with op.batch_alter_table("gof_basis") as table:
        table.alter_column("shapers", new_column_name="shared_by")
        table.add_column(sa.Column("obstacle", sa.Text()))
        table.add_column(sa.Column("contested", sa.Boolean(), nullable=False))
    with op.batch_alter_table("gof_standing") as table:
        table.drop_column("note")
        table.alter_column("n_covered", existing_type=sa.Integer(), nullable=False)
        table.alter_column("beats_winner", existing_type=sa.Boolean(), nullable=True)
        table.add_column(sa.Column("n_in_basis", sa.Integer()))
        table.add_column(sa.Column("variation", sa.Double()))
        table.add_column(sa.Column("n_shared", sa.Integer()))
        table.add_column(sa.Column("own_score", sa.Double()))
        table.add_column(sa.Column("winner_score", sa.Double()))


def _add_view(name: str, query: str, on_sqlite: bool) -> None:
    """The release before left these names to its users."""
    holders = (
        "SELECT 1 FROM sqlite_master WHERE lower(name) = :name AND type != 'trigger'"
        if on_sqlite
        else """SELECT 1 FROM pg_namespace n WHERE nspname = current_schema() AND (
            EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = :name)
            OR EXISTS (SELECT FROM pg_type WHERE typnamespace = n.oid AND typname = :name))"""
    )
    free_name = name
    if op.get_bind().scalar(sa.text(holders), {"name": name}):
        free_name = f"gof_{name}"
        logging.getLogger("gof_tracker").warning(
            f"Left out the view {name!r}, as the database already uses that name. Ask {free_name} in its place."
        )
    op.execute(f"CREATE VIEW {free_name} AS {query}")
    if not on_sqlite:
        _copy_grants(NEW_VIEWS[name], free_name)


def _check_owner_in_own_schema(table: str) -> None:
    """The check held its schema's name, and failed once that was renamed. Its SET clause restores the caller's path."""
    op.execute(f"""CREATE OR REPLACE FUNCTION {table}_owner() RETURNS trigger
        LANGUAGE plpgsql SET search_path = pg_catalog AS $$ BEGIN
        PERFORM set_config('search_path', quote_ident(TG_TABLE_SCHEMA), true);
        IF TG_TABLE_NAME = 'gof_dataset' THEN
            IF OLD.id IS DISTINCT FROM NEW.id AND EXISTS (SELECT FROM {table} WHERE dataset_id = OLD.id) THEN
                RAISE foreign_key_violation USING MESSAGE = '{table} still refers to this gof_dataset';
            END IF;
        ELSIF EXISTS (SELECT FROM (SELECT DISTINCT dataset_id FROM written) w
            WHERE NOT EXISTS (SELECT FROM gof_dataset WHERE id = w.dataset_id FOR KEY SHARE)) THEN
            RAISE foreign_key_violation USING MESSAGE = '{table} refers to no gof_dataset';
        END IF;
        RETURN NULL;
        END $$""")


def _copy_grants(old: str, new: str) -> None:
    """The old owner's own rights too, as it may be an administrator who upgrades."""
    grants = sa.text("""SELECT privilege_type, is_grantable,
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS TEXT) END AS role
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) WHERE oid = CAST(:old AS regclass)""")
    for grant in op.get_bind().execute(grants, {"old": old}).all():
        option = " WITH GRANT OPTION" if grant.is_grantable else ""
        role = grant.role.replace(":", r"\:")  # not a parameter
        op.execute(f"GRANT {grant.privilege_type} ON {new} TO {role}{option}")


def _views(on_sqlite: bool) -> dict[str, str]:
    def time(micros: str) -> str:
        if not on_sqlite:
            return f"(to_timestamp({micros} / 1000000) + {micros} % 1000000 * interval '1 microsecond')"
        fraction = f"({micros} % 1000000 + 1000000) % 1000000"
        return (
            f"(datetime(({micros} - {fraction}) / 1000000, 'unixepoch')"
            f" || CASE WHEN {fraction} = 0 THEN '' ELSE printf('.%06d', {fraction}) END)"
        )

    def label(kind: int, code: str) -> str:
        # Asked for in order, so that a planner without statistics takes the primary key and not the other index.
        return f"""(SELECT label FROM gof_label WHERE dataset_id = d.id AND kind = {kind}
            AND code BETWEEN {code} AND {code} ORDER BY code LIMIT 1)"""

    def about(recorded_at: str, n_covered: str) -> str:
        return f"""d.name AS dataset, v.model, v.version, r.number AS revision, {time(recorded_at)} AS recorded_at,
            r.n_samples, r.n_censored, CAST({n_covered} AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0) AS coverage,
            s.{STATISTICS.replace(", ", ", s.")}"""

    now = """JOIN gof_revision r ON r.dataset_id = d.id
        AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id)"""
    versions = f"gof_dataset d JOIN gof_version v ON v.dataset_id = d.id {now}"
    sample_id = f"""CASE WHEN r.keyed_by IN ('time', 'site and time') THEN CAST(s.number AS TEXT)
        WHEN s.time_or_id >= 0 THEN CAST(s.time_or_id AS TEXT) ELSE {label(0, "s.time_or_id")} END"""
    censored = "CASE s.censored WHEN -1 THEN '<' WHEN 1 THEN '>' END"
    is_latest = """NOT EXISTS (SELECT 1 FROM gof_sample later
        WHERE later.dataset_id = s.dataset_id AND later.number = s.number AND later.event > s.event)"""
    covered = "coalesce(s.n_covered, s.n)"
    observed = "CASE WHEN s.censored = -1 AND r.censored = 'half' THEN s.observed / 2 ELSE s.observed END"
    real = "REAL" if on_sqlite else "DOUBLE PRECISION"

    def pairs(source: str, predicted: str, lead: str = "NULL", axis: str = "NULL", wis: str = "NULL") -> str:
        predicted, axis = f"CAST({predicted} AS {real})", f"CAST({axis} AS BIGINT)"
        return f"""SELECT d.name AS dataset, v.model, v.version, {sample_id} AS sample_id,
                {label(1, "s.site")} AS site, {time("s.time")} AS time,
                {observed} AS observed, {predicted} AS predicted, {predicted} - {observed} AS error,
                CAST({lead} AS {real}) AS lead, CASE WHEN r.axis = 'issued' THEN {time(axis)} END AS issued,
                CASE WHEN r.axis = 'repeat' THEN {axis} END AS repeat, CAST({wis} AS {real}) AS wis,
                {censored} AS censored
            FROM {versions} {source}"""

    def opened_on_sqlite(table: str, number: str) -> str:
        # CROSS keeps the order of the joins.
        return f"""CROSS JOIN {table} a CROSS JOIN json_each(a.predicted) item CROSS JOIN gof_sample s
            WHERE a.version_id = v.id AND item.value IS NOT NULL AND s.dataset_id = d.id AND s.number = {number}
                AND {is_latest}"""

    def opened_on_postgres(table: str, arrays: list[str], number: str) -> str:
        # The subscripts also make the planner expect a thousand items and not ten, and so hash them.
        return f"""JOIN {table} a ON a.version_id = v.id,
            LATERAL ROWS FROM ({", ".join(f"unnest(a.{name})" for name in arrays)}, generate_subscripts(a.predicted, 1))
                item ({", ".join(arrays)}, subscript),
            LATERAL (SELECT * FROM gof_sample
                WHERE dataset_id = d.id AND number = {number} ORDER BY event DESC LIMIT 1) s"""

    if on_sqlite:
        number, *values = (f"json_extract(item.value, '$[{position}]')" for position in range(5))
        # The empty last part keeps SQLite from merging the view into a query that joins it with itself, where it
        # would open every array once for each pair.
        parts = [
            pairs(opened_on_sqlite("gof_pair_array", "a.first_sample + item.key"), "item.value"),
            pairs(opened_on_sqlite("gof_forecast_array", number), *values),
            f"SELECT {', '.join(['NULL'] * 14)} WHERE 0",
        ]
    else:
        number = "a.first_sample + coalesce(item.offsets, item.subscript - 1)"
        values = ["item.predicted", "NULLIF(item.lead, 'NaN')", "item.axis", "NULLIF(item.wis, 'NaN')"]
        arrays = ["sample", "predicted", "lead", "axis", "wis"]
        parts = [
            pairs(opened_on_postgres("gof_pair_array", ["offsets", "predicted"], number), "item.predicted"),
            pairs(opened_on_postgres("gof_forecast_array", arrays, "item.sample"), *values),
        ]

    def of_samples(columns: dict[str, str], further_source: str = "") -> str:
        """Kept whole, and thought large: by the range on SQLite, and by the one subscript on PostgreSQL.

        A planner that expects a few samples joins them with the pairs by going through all pairs for each.
        """
        columns = {"dataset": "d.name", "sample_id": sample_id, **columns}
        named = ", ".join(f"{value} AS {name}" for name, value in columns.items())
        source = f"""FROM gof_dataset d {now} CROSS JOIN gof_sample s {further_source}
            WHERE s.dataset_id {"BETWEEN d.id AND d.id" if on_sqlite else "= d.id"}
                AND s.observed IS NOT NULL AND s.event >= r.first_event AND {is_latest}"""
        if on_sqlite:
            return f"SELECT {named} {source} UNION ALL SELECT {', '.join(['NULL'] * len(columns))} WHERE 0"
        return f"SELECT {', '.join(columns)} FROM (SELECT {named}, generate_subscripts(ARRAY[1], 1) {source}) whole"

    kept = label(2, "s.attributes")
    members = f"json_each({kept})" if on_sqlite else f"json_each_text(CAST({kept} AS JSON))"
    return {
        "leaderboard": f"""SELECT {about("v.recorded_at", "s.n_covered")},
                rank() OVER (PARTITION BY d.name ORDER BY s.sort_key) AS rank, CAST(NULL AS TEXT) AS note
            FROM {versions} JOIN gof_standing s ON s.version_id = v.id WHERE s.sort_key IS NOT NULL""",
        "versions": f"""SELECT {about("v.recorded_at", covered)},
                row_number() OVER (PARTITION BY d.name, v.model ORDER BY v.id) AS version_order,
                (SELECT equation FROM gof_run WHERE version_id = v.id ORDER BY event DESC LIMIT 1) AS equation,
                (SELECT {"group_concat" if on_sqlite else "string_agg"}(alias, ',') FROM (
                    SELECT alias FROM gof_event e
                    WHERE e.version_id = v.id AND e.kind = 'promote' AND NOT EXISTS (
                        SELECT 1 FROM gof_event later
                        WHERE later.dataset_id = e.dataset_id AND later.kind = 'promote'
                            AND later.alias = e.alias AND later.number > e.number)
                    ORDER BY e.number) held) AS aliases,
                coalesce((SELECT kind = 'archive' FROM gof_event
                    WHERE version_id = v.id AND kind IN ('archive', 'restore')
                    ORDER BY number DESC LIMIT 1), FALSE) AS archived,
                (SELECT {time("trained_until")} FROM gof_training
                    WHERE dataset_id = d.id AND version_id = v.id ORDER BY event DESC LIMIT 1) AS trained_until
            FROM {versions} JOIN gof_snapshot s ON s.version_id = v.id
                AND s.event = (SELECT max(event) FROM gof_snapshot WHERE version_id = v.id)""",
        "history": f"""SELECT {about("e.recorded_at", covered)}
            FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_snapshot s ON s.version_id = v.id
            LEFT JOIN gof_event e ON e.dataset_id = d.id AND e.number = s.event
            LEFT JOIN gof_revision r ON r.dataset_id = d.id AND r.number = e.revision""",
        "pairs": " UNION ALL ".join(parts),
        # Of the changes at one time, only the last was ever seen, and it may be no change at all.
        "winners": f"""SELECT dataset, {time("holds_from")} AS since, v.model, v.version, rmse, cause FROM (
                SELECT *, lag(version_id) OVER (PARTITION BY dataset ORDER BY event) AS predecessor FROM (
                    SELECT d.name AS dataset, w.event, w.version_id, w.rmse, e.holds_from, e.kind AS cause,
                        lead(e.holds_from) OVER (PARTITION BY d.name ORDER BY w.event) AS holds_until
                    FROM gof_dataset d JOIN gof_winner w ON w.dataset_id = d.id
                    JOIN gof_event e ON e.dataset_id = d.id AND e.number = w.event
                ) changes WHERE holds_until IS NULL OR holds_until != holds_from
            ) seen LEFT JOIN gof_version v ON v.id = version_id
            WHERE coalesce(version_id, 0) != coalesce(predecessor, 0)""",
        "samples": of_samples(
            {"site": label(1, "s.site"), "time": time("s.time"), "observed": "s.observed", "censored": censored}
        ),
        "sample_attributes": of_samples(
            {"name": "item.key", "value": "CAST(item.value AS TEXT)"}, f"CROSS JOIN {members} item"
        ),
        "version_tags": """SELECT d.name AS dataset, v.model, v.version, t.name, t.value
            FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id JOIN gof_tag t ON t.version_id = v.id
            WHERE t.value != ''
                AND t.event = (SELECT max(event) FROM gof_tag WHERE version_id = v.id AND name = t.name)""",
        "dataset_settings": f"""SELECT d.name AS dataset, r.number AS revision,
                coalesce(r.matching, 'exact') AS "match", CAST(r.tolerance AS {real}) / 1000000 AS tolerance_seconds,
                r.censored, coalesce(r.min_coverage, CASE WHEN r.times IS NULL THEN 1.0 ELSE 0.8 END) AS min_coverage,
                r.tz, r.unit, r.keyed_by, r.axis
            FROM gof_dataset d {now} WHERE EXISTS (SELECT 1 FROM gof_event WHERE dataset_id = d.id)""",
    }
