"""The housekeeping commands."""

from typing import Annotated, Any

from typer import Argument, Exit, Option

from gof_tracker.cli import options as o
from gof_tracker.cli.registry import command
from gof_tracker.output import receipts
from gof_tracker.output.destination import Destination
from gof_tracker.results.records import Outcome
from gof_tracker.results.rows import Rows
from gof_tracker.tracker import Tracker

SECTION = "Keep"


def _tell(out: Destination, outcome: Outcome) -> None:
    out.rows(Rows.of(Outcome, [outcome]), receipts.outcome_page(outcome))


@command(SECTION, o.AT)
def promote(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    version: o.VersionArgument,
    alias: Annotated[str, Option("--as", metavar="ALIAS", help="The alias. Else production.")] = "production",
    **options: Any,
) -> None:
    """Point an alias at a version, and list its holders.

    gof promote houses ridge@3
    gof promote houses @best --as staging
    """
    out.rows(tracker.promote(dataset, version, alias=alias, **options))


@command(SECTION, o.AT)
def archive(
    tracker: Tracker, out: Destination, dataset: o.DatasetArgument, version: o.ExactVersionArgument, **options: Any
) -> None:
    """Take a version out of the rankings. It is still re-scored.

    gof archive houses ridge@1
    """
    _tell(out, tracker.archive(dataset, version, **options))


@command(SECTION, o.AT)
def restore(
    tracker: Tracker, out: Destination, dataset: o.DatasetArgument, version: o.ExactVersionArgument, **options: Any
) -> None:
    """Put an archived version back into the rankings.

    gof restore houses ridge@1
    """
    _tell(out, tracker.restore(dataset, version, **options))


@command(SECTION)
def delete(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    version: Annotated[str | None, Argument(metavar="VERSION", help="Spelled out as model@version.")] = None,
    all: Annotated[bool, Option("--all", help="The whole dataset.")] = False,
    yes: Annotated[bool, Option("--yes", help="Confirm: this cannot be undone.")] = False,
) -> None:
    """Remove a version or a dataset, as if it had never been.

    gof delete houses ridge@1 --yes
    """
    _tell(out, tracker.delete(dataset, version, all=all, yes=yes))


@command(SECTION, o.SCHEDULER)
def verify(
    tracker: Tracker,
    out: Destination,
    rebuild: Annotated[bool, Option("--rebuild", help="First make caches and rankings again from the rows.")] = False,
) -> None:
    """Recompute every snapshot and ranking. The exit status is 1 if one differs.

    gof verify
    """
    faults = tracker.verify(rebuild=rebuild)
    out.rows(faults, receipts.verify_page(faults))
    raise Exit(1 if faults else 0)


@command(SECTION)
def copy(
    tracker: Tracker,
    out: Destination,
    target: Annotated[str, Argument(metavar="TARGET", help="A new file, or a postgresql:// URL.")],
) -> None:
    """Copy everything into an empty database of either kind.

    gof copy postgresql://me@server/gof
    """
    _tell(out, tracker.copy(target))


@command(SECTION)
def upgrade(tracker: Tracker, out: Destination) -> None:
    """Migrate the schema to this release's. A SQLite file is backed up first.

    gof upgrade
    """
    _tell(out, tracker.upgrade())
