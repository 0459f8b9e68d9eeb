"""An input in memory: a table, arrays given as keywords, or both."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, Purpose, several
from gof_tracker.reading.formats import frames, labelled
from gof_tracker.reading.formats.request import request_for
from gof_tracker.reading.table import Table

_KEY_ARRAYS = {"ids": "id", "sites": "site", "times": "time", "leads": "lead", "repeats": "repeat"}


def open_in_memory(data: Any, options: Predicting, purpose: Purpose, inputs: list[str]) -> tuple[Table, Predicting]:
    """The table, and the options with a column's name in place of each array."""
    arrays = _arrays(options)
    named: Any = {name: value for name, value in options.items() if name not in _KEY_ARRAYS and name not in arrays}
    if levels := options.get("quantiles"):
        named["quantiles"] = {
            level: given if isinstance(given, str) else _quantile_name(level) for level, given in levels.items()
        }
    request = request_for(named, purpose, inputs)
    request.require_no_layout(frames.IN_MEMORY)
    if data is not None and not labelled.is_dataset(data) and not frames.is_table(data):
        role = "observed" if purpose == "samples" else "predicted"
        if role in arrays:
            raise GofError(f"The {role} values are given twice. Give them once.")
        arrays, data = {role: data} | arrays, None
    if data is None and not arrays:
        raise GofError("There is no input. Give a path, a table, or observed= and predicted= arrays.")
    named |= {role: role for role in arrays if role in Predicting.__optional_keys__}
    if labelled.is_dataset(data):
        beside = labelled.read_dataset(frames.IN_MEMORY, data, request)
        return frames.read_arrays(arrays, beside), named
    return labelled.read_arrays(arrays, data), named


def require_no_arrays(options: Predicting) -> None:
    """They cannot go with a file."""
    for role, given in _arrays(options).items():
        if role not in ("observed", "predicted") or not all(isinstance(name, str) for name in several(given)):
            raise GofError(f"With a file, {role} is the name of one of its columns, not an array.")


def _arrays(options: Predicting) -> dict[str, Any]:
    given: dict[str, Any] = dict(options)
    arrays = {role: given[role] for role in ("observed", "predicted") if not _is_names(given.get(role))}
    if not isinstance(given.get("issued"), str | date | np.datetime64 | None):
        arrays["issued"] = given["issued"]
    if not isinstance(levels := given.get("quantiles"), Mapping | None):
        raise GofError("quantiles= takes each level and its values, as in {0.1: low, 0.9: high}.")
    arrays |= {_quantile_name(level): each for level, each in (levels or {}).items() if not isinstance(each, str)}
    return arrays | {role: given[plural] for plural, role in _KEY_ARRAYS.items() if given.get(plural) is not None}


def _quantile_name(level: object) -> str:
    return f"quantiles[{level}]"


def _is_names(given: Any) -> bool:
    """Whether it names columns, if anything. A list of texts may also be values, such as `<0.5`."""
    if given is None or isinstance(given, str):
        return True
    is_a_list = isinstance(given, list | tuple) and len(given) > 0
    return is_a_list and all(isinstance(name, str) and not name.lstrip("<>-+ .")[:1].isdigit() for name in given)
