"""The columns that have no role yet."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, assignments, several
from gof_tracker.common.words import listing
from gof_tracker.reading.cells.columns import Column
from gof_tracker.reading.names import usual_columns
from gof_tracker.reading.options import flag
from gof_tracker.reading.roles.found import AXES
from gof_tracker.reading.rows.where import conditions
from gof_tracker.reading.table import Table

_NAMED_BY_OPTION = ("id", "site", "time", "observed", "predicted", "remark", *AXES, "quantile", "model_column")


class Pool:
    def __init__(self, table: Table, options: Predicting, inputs: Collection[str]) -> None:
        """`inputs` are the columns that an equation reads."""
        self.table, self.options, self.inputs = table, options, inputs
        self.named = {role: self._named(role) for role in _NAMED_BY_OPTION}
        self.kept = self._named("keep") or []
        self.free = dict.fromkeys(table.columns)
        for names in self.named.values():
            self.take(names or [])
        self.filters = [condition.column for condition in conditions(table, options.get("where"))]
        supplied = [name for name, _ in assignments(options.get("set"), "--set")]
        self.not_values = {*self.kept, *self.filters, *supplied, *inputs, *table.index}
        self.last_resort: list[str] = []  # such as `lead`, which is a value only where no other column is

    def _named(self, option: str) -> list[str] | None:
        """None where the option is not given, and an empty list where it is `none`."""
        given = several(self.options.get(option))
        if [str(name).lower() for name in given] == ["none"]:
            return []
        return list(dict.fromkeys(self.table.find(str(name), flag(option)) for name in given)) or None

    def __getitem__(self, name: str) -> Column:
        return self.table.columns[name]

    def take(self, names: Iterable[str]) -> list[str]:
        taken = list(names)
        for name in taken:
            self.free.pop(name, None)
        return taken

    def usual(self, role: str) -> list[str]:
        return usual_columns(role, self.free)

    def is_excluded(self, name: str) -> bool:
        return any(fnmatchcase(name.casefold(), glob.casefold()) for glob in several(self.options.get("exclude")))

    def open_to_guesses(self) -> list[str]:
        return [name for name in self.free if name not in self.kept]

    def named_or_usual(self, role: str) -> list[str]:
        named = self.named.get(role)
        if named == []:  # switched off: the column is not to be taken for a value either
            self.take(self.usual(role))
        return self.single(self.usual(role), role) if named is None else named

    def single(self, candidates: list[str], role: str, other_remedy: str = "") -> list[str]:
        if len(candidates) > 1:
            remedy = "Remove one" if role == "zone" else f"Name one with --{role}"
            raise GofError(
                f"{self.table.name}: {listing(candidates)} could each be the {role} column. {remedy}{other_remedy}."
            )
        return self.take(candidates)
