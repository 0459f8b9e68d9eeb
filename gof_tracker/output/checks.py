"""Pages about a check: for a terminal, and for a pull request."""

from collections.abc import Sequence

from gof_tracker.output.page import Grid, Heading, Page
from gof_tracker.output.wording import POOLED
from gof_tracker.results.records import (
    Checks,
    Criterion,
)

_COMMENT_ROWS = 200


def check_page(checks: Checks) -> Page:
    yield f"{checks.subject}:"
    yield _criteria_table(checks, checks)
    failed = [f"{row.metric}{_where(row.group)}" for row in checks if not row.passed]
    yield f"Failed: {', '.join(failed)}." if failed else "Passed."
    if checks.pooled:
        yield POOLED


def _where(group: str | None) -> str:
    """A short number, such as a lead, would not read as a group."""
    if not group:
        return ""
    return f" in group {group}" if group.isdigit() and len(group) < len("2024") else f" in {group}"


def check_comment(checks: Checks) -> Page:
    """For a pull request: the verdict and what failed come first, and it stays within a comment's length."""
    failed = [row for row in checks if not row.passed]
    n_groups, n_failed = len({row.group for row in checks}), len({row.group for row in failed})
    where = f" in {n_failed:,} of {n_groups:,} groups" if n_groups > 1 else ""
    metrics = ", ".join(dict.fromkeys(row.metric for row in failed))
    yield Heading(f"Failed{where}: {metrics}" if failed else "Passed")
    yield f"{checks.subject}:"
    failed_first = sorted(checks, key=lambda row: row.passed)
    yield _criteria_table(checks, failed_first[:_COMMENT_ROWS])
    if len(checks) > _COMMENT_ROWS:
        yield f"These are the first {_COMMENT_ROWS} of {len(checks):,} rows; --format csv gives all."
    if checks.pooled:
        yield POOLED


def _criteria_table(checks: Checks, rows: Sequence[Criterion]) -> Grid:
    names = [name for name in ("group", "metric", "n", "value", "requirement", "passed") if name in checks.names]
    return Grid(names, [[getattr(row, name) for name in names] for row in rows])
