"""The sites, leads, periods and kept columns that a query's options name."""

from functools import cached_property
from typing import TYPE_CHECKING

from gof_tracker.common.errors import GofError, unknown
from gof_tracker.common.notices import logger
from gof_tracker.common.options import Assignments, assignments, several
from gof_tracker.common.words import listing
from gof_tracker.evaluation.params import number_in
from gof_tracker.standings.selection import Wanted
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

if TYPE_CHECKING:
    from gof_tracker.standings.labels import StoredLabels

_YIELD_TO_COLUMNS = ("day", "week", "quarter")  # a kept `week` is often a fold or a round, not the calendar's


class Described:
    """What a dataset's samples can be selected and grouped by."""

    def __init__(self, session: Session, state: State) -> None:
        self._session, self.state = session, state

    @cached_property
    def _labels(self) -> "StoredLabels":
        from gof_tracker.standings.labels import StoredLabels

        return StoredLabels(self._session, self.state.dataset_id)

    def site_codes(self, sites: list[object]) -> tuple[int, ...]:
        if not sites:
            return ()
        import pyarrow as pa

        from gof_tracker.reading.cells.labels import site_names

        known = {name: code for code, name in enumerate(self._labels.sites, 1)}
        wanted = site_names(pa.array([str(site).strip() for site in sites])).to_pylist()
        for site in set(wanted) - known.keys():
            raise unknown("site", site, known, repr(self.state.name))
        return tuple(known[site] for site in wanted)

    def leads(self, given: list[object]) -> tuple[float, ...]:
        if given and not self.state.revision.has_leads:
            raise GofError(f"The predictions of {self.state.name!r} have no leads for --lead. They come with a run.")
        leads = [number_in(str(lead).strip()) for lead in given]
        if None in leads:
            raise GofError(f"--lead {given[leads.index(None)]!r} is not a number. Give the steps ahead, such as 7.")
        return tuple(round(lead, 6) for lead in leads if lead is not None)

    def wanted(self, given: Assignments | None) -> tuple[Wanted, ...]:
        """The values for one column are alternatives, and are matched as those of a file are."""
        typed: dict[tuple[str, bool], list[object]] = {}
        for name, value in assignments(given, "--where"):
            column = self._kept(name.removesuffix("!"), "--where")
            typed.setdefault((column, name.endswith("!")), []).extend(several(value))
        return tuple(Wanted(column, self._stored(column, values, out), out) for (column, out), values in typed.items())

    def grouping(self, given: str, option: str) -> str:
        from gof_tracker.evaluation.calendar import PERIODS

        if option == "--weight":
            return f"={self._kept(given, option)}"
        name, revision = given.casefold(), self.state.revision
        period = name.replace("_", "-")
        is_period = period in PERIODS and revision.times
        axis = "lead" if revision.axis == "issued" else revision.axis
        if name == axis or (name == "site" and revision.sole_site):
            return name
        if option != "--average" and (not is_period or period in _YIELD_TO_COLUMNS) and self._is_kept(name):
            return f"={name}"
        if is_period:
            return period
        raise self._no_such_group(given, option)

    def _no_such_group(self, given: str, option: str) -> GofError:
        from gof_tracker.evaluation.calendar import PERIODS

        name, kept = given.casefold(), self._labels.kept_columns()
        is_period = name.replace("_", "-") in PERIODS
        if name in ("site", "lead", "repeat") or is_period:
            others = f" They can be grouped by {listing(kept)}." if kept and option != "--average" else ""
            lack = "times" if is_period else f"{name}s"
            return GofError(f"The samples of {self.state.name!r} have no {lack} for {option} {given}.{others}")
        error = unknown("group", given, [*PERIODS, "site", *kept])
        return GofError(f"{error} To group by a column, add the samples with --keep.")

    def _is_kept(self, name: str) -> bool:
        return any(self._labels.kept(name).names)

    def _kept(self, given: str, option: str) -> str:
        if self._is_kept(name := given.strip().casefold()):
            return name
        if name == "site" and option == "--where":
            raise GofError("--where selects by a kept column. To select a site, use --site.")
        error = unknown("kept column", given, self._labels.kept_columns(), repr(self.state.name))
        raise GofError(f"{option}: {error} To keep a column, add the samples with --keep.")

    def _stored(self, column: str, typed: list[object], leaves_out: bool) -> tuple[str, ...]:
        from gof_tracker.reading.cells.columns import cell_text
        from gof_tracker.reading.rows.where import same_as

        present, found = self._labels.kept(column).names, []
        for value in map(cell_text, typed):
            same = [text for text, is_same in zip(present, same_as(present, value), strict=True) if is_same]
            lack = f"No sample of {self.state.name!r} has {column}={value}. They have {listing(filter(None, present))}."
            if not same and not leaves_out:
                raise GofError(f"--where: {lack}")
            if not same:
                logger.info(lack)
            found += same or [value]
        return tuple(found)
