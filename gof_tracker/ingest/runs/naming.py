"""The names, params, tags and note of a run, checked."""

import re
from collections.abc import Mapping

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Assignments, Predicting, assignments
from gof_tracker.common.words import without_passwords
from gof_tracker.reading.delivery import Delivery

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{4,}")


def model_names(delivery: Delivery, model: str | None, options: Predicting) -> dict[str, str]:
    if model is not None and len(delivery.predicted) > 1:
        raise GofError("With several predicted columns, each column's name is its model. Leave out --model.")
    if model is None and not (options.get("wide") or delivery.names_models) and options.get("predicted") is None:
        raise GofError("Name the model with --model, or take each column as a model with --predicted or --wide.")
    names = {column: limits.checked_name(column if model is None else model, "model") for column in delivery.predicted}
    if any(name.startswith("@") for name in names.values()):
        raise GofError("A model's name cannot start with @, which marks an alias. Rename it.")
    return names


def version_name(version: object) -> str | None:
    name = None if version is None else limits.checked_name(version, "version")
    if name and "@" in name:
        raise GofError(f"The version {name!r} holds an @. Give the model with --model and the version alone.")
    return name


def param_texts(given: Assignments | None) -> dict[str, str]:
    listed = assignments(given, "--param")
    limits.at_most(len(listed), limits.PARAMS, "The number of params", "Keep those that tell versions apart.")
    return _each_once([(name, _param_text(value)) for name, value in listed], "param", "--param")


def tag_texts(given: Assignments | None, option: str) -> dict[str, str]:
    """None is an empty value, which removes the tag."""
    listed = assignments(given, option)
    limits.at_most(len(listed), limits.PARAMS, "The number of tags", "Give fewer.")
    return _each_once([(name, "" if value is None else str(value).strip()) for name, value in listed], "tag", option)


def _each_once(listed: list[tuple[str, str]], kind: str, option: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for name, value in listed:
        text = stored_text(value, f"value of {name[:40]!r}")
        if texts.setdefault(limits.checked_name(name, f"{kind}'s name"), text) != text:
            raise GofError(f"{option} {name} is given twice, with different values. Give it once.")
    return texts


def _param_text(value: object) -> str:
    """The same in every process, or each run would start a version."""
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(_ADDRESS.sub('', repr(item)) for item in value))}}}"
    return _ADDRESS.sub("", str(dict(value) if isinstance(value, Mapping) else value))


def stored_text(text: str, what: str) -> str:
    return without_passwords(limits.checked_text(text, what))
