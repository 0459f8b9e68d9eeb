"""Monthly matching, facts in place of the ranking's sentences, and an index of params."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

STATISTICS = (
    "n, mean_error, mare_pct, mse, rmse, r2, nse, n_negative, n_positive, sign_p, sign_z, n_zero,"
    " n_zero_observed, mae, max_error, pbias_pct, r, kge_2009, kge_2012, rsr"
)


def upgrade() -> None:
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    if on_sqlite:
        # Else renaming a rebuilt table fails on every view that reads it, and users have views of their own.
        op.execute("PRAGMA legacy_alter_table = ON")
        op.execute("DROP VIEW leaderboard")
    # Replacing the view keeps its grants and the views that are built on it.
    op.execute(f"CREATE {'' if on_sqlite else 'OR REPLACE'} VIEW leaderboard AS {_leaderboard(on_sqlite)}")
    with op.batch_alter_table("gof_revision") as table:
        table.drop_constraint(op.f("ck_gof_revision_matching"), type_="check")
        table.create_check_constraint(
            op.f("ck_gof_revision_matching"), "matching IN ('exact', 'nearest', 'linear', 'daily', 'monthly')"
        )
    op.add_column("gof_version", sa.Column("params_digest", sa.BigInteger()))
    op.create_index("ix_gof_version_params", "gof_version", ["dataset_id", "model", "params_digest", "id"])
    _reshape_rankings()
    if on_sqlite:
        op.execute("PRAGMA legacy_alter_table = OFF")


def _reshape_rankings() -> None:
    """They are derived, and are filled again after the last migration."""
    op.execute("DELETE FROM gof_basis")
    op.execute("DELETE FROM gof_standing")
    with op.batch_alter_table("gof_basis") as table:
        table.add_column(sa.Column("obstacle", sa.Text()))
        table.add_column(sa.Column("contested", sa.Boolean(), nullable=False))
    with op.batch_alter_table("gof_standing") as table:
        table.drop_column("note")
        table.alter_column("beats_winner", existing_type=sa.Boolean(), nullable=True)
        table.add_column(sa.Column("n_in_basis", sa.Integer()))
        table.add_column(sa.Column("variation", sa.Double()))
        table.add_column(sa.Column("n_shared", sa.Integer()))
        table.add_column(sa.Column("own_score", sa.Double()))
        table.add_column(sa.Column("winner_score", sa.Double()))


def _leaderboard(on_sqlite: bool) -> str:
    """As before: it has only ranked versions, and those have no note."""
    micros = "v.recorded_at"
    fraction = f"({micros} % 1000000 + 1000000) % 1000000"
    recorded_at = (
        f"(datetime(({micros} - {fraction}) / 1000000, 'unixepoch')"
        f" || CASE WHEN {fraction} = 0 THEN '' ELSE printf('.%06d', {fraction}) END)"
        if on_sqlite
        else f"(to_timestamp({micros} / 1000000) + {micros} % 1000000 * interval '1 microsecond')"
    )
    return f"""SELECT d.name AS dataset, v.model, v.version, r.number AS revision, {recorded_at} AS recorded_at,
            r.n_samples, r.n_censored, CAST(s.n_own AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0) AS coverage,
            s.{STATISTICS.replace(", ", ", s.")},
            rank() OVER (PARTITION BY d.name ORDER BY s.sort_key) AS rank, CAST(NULL AS TEXT) AS note
        FROM gof_dataset d JOIN gof_version v ON v.dataset_id = d.id
        JOIN gof_revision r ON r.dataset_id = d.id
            AND r.number = (SELECT max(number) FROM gof_revision WHERE dataset_id = d.id)
        JOIN gof_standing s ON s.version_id = v.id WHERE s.sort_key IS NOT NULL"""
