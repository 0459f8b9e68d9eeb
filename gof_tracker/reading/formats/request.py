"""What the reader of a format must know of the options, before any column has its role."""

from dataclasses import dataclass

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, Purpose, assignments, several
from gof_tracker.reading.cells.numbers import declared_missing
from gof_tracker.reading.names import KEY_ROLES


@dataclass(frozen=True)
class Request:
    named: set[str]  # the columns that options name, in lower case
    as_text: set[str]  # those of them that keep their spelling
    unnamed_values: list[str]  # the roles whose values are yet to be found
    takes_all_numbers: bool
    missing: list[str]
    names: list[str]
    skip: int
    sheet: str | None
    encoding: str | None
    is_one_of_several: bool = False

    def require_no_layout(self, name: str) -> None:
        if self.names or self.skip:
            raise GofError(
                f"--names and --skip are for text files and workbooks, and {name} is neither. Leave them out."
            )


def request_for(options: Predicting, purpose: Purpose, inputs: list[str]) -> Request:
    """`inputs` are the columns that an equation reads."""

    def given(*roles: str) -> list[object]:
        return [name for role in roles for name in several(options.get(role))]

    as_text = given(*KEY_ROLES, "keep", "remark", "model_column")
    as_text += [name.removesuffix("!") for name, _ in assignments(options.get("where"), "--where")]
    observed, predicted = given("observed"), [*given("predicted"), *inputs]
    lacking = {"observed": purpose != "run" and not observed, "predicted": purpose != "samples" and not predicted}
    others = given("lead", "issued", "repeat", "quantile")
    others += (options.get("quantiles") or {}).values()
    skip = options.get("skip") or 0
    if not isinstance(skip, int) or skip < 0:
        raise GofError(f"--skip {skip!r} is not a number of lines. Give one such as 3.")
    header = options.get("names")
    return Request(
        named=_folded(as_text + observed + predicted + others),
        as_text=_folded(as_text),
        unnamed_values=[role for role in lacking if lacking[role]],
        takes_all_numbers=bool(options.get("wide") or options.get("site_columns")),
        missing=declared_missing(options),
        names=header.split(",") if isinstance(header, str) else list(map(str, several(header))),
        skip=skip,
        sheet=options.get("sheet"),
        encoding=options.get("encoding"),
    )


def _folded(names: list[object]) -> set[str]:
    return {str(name).strip().casefold() for name in names}
