"""Keyword arguments that several methods share. Each is the command-line option of the same name."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, TypedDict

from gof_tracker.common.clock import When
from gof_tracker.common.errors import GofError, unknown

Names = str | Sequence[str]
Assignments = Mapping[str, Any] | Names
Purpose = Literal["samples", "run", "score"]  # what an input is read for


class Reading(TypedDict, total=False):
    """How to read an input. The plurals `ids` to `repeats` are arrays; `observed` and `issued` may be arrays too."""

    id: Names | None
    site: str | None
    time: Names | None
    observed: Any
    remark: str | None
    lead: str | None
    issued: Any
    repeat: str | None
    quantile: str | None
    ids: Any
    sites: Any
    times: Any
    leads: Any
    repeats: Any
    where: Assignments | None
    set: Assignments | None
    keep: Names | None
    missing: str | float | Sequence[str | float] | None
    duplicates: str | None
    day_first: bool | None
    decimal: str | None
    sheet: str | None
    encoding: str | None
    names: Names | None
    skip: int | None
    site_columns: bool
    exclude: Names | None


class Predicting(Reading, total=False):
    """How to read an input that holds predictions. `quantiles` has an array or a column's name for each level."""

    predicted: Any
    equation: str | None
    wide: bool
    model_column: str | None
    quantiles: Mapping[float, Any] | None
    level: float | str | None
    ignore_observed: bool
    tz: str | None


class Configuring(TypedDict, total=False):
    """A dataset's settings. One that is not given stays as it is."""

    match: str | None
    tolerance: str | timedelta | None
    censored: str | None
    min_coverage: float | str | None
    tz: str | None
    unit: str | None


class Sampling(Reading, Configuring, total=False):
    """How to read samples, and the settings that come with them."""


class Selecting(TypedDict, total=False):
    """Which samples a query is about, at which moment of the history, and whether of versions or of models."""

    as_of: When | None
    since: When | None
    until: When | None
    last: str | timedelta | None
    lead: float | Sequence[float] | None
    site: Names | None
    where: Assignments | None
    per: str | None


class ScoringOptions(TypedDict, total=False):
    """What is done to the pairs before they are scored, and to the scores after."""

    across: Names | None
    summary: str | None
    transform: str | None
    average: str | None
    weight: str | None
    season: int | None


class FileScoring(Predicting, ScoringOptions, total=False):
    """How to read an input, and to score it."""


class Judging(Selecting, ScoringOptions, total=False):
    """What a version is judged by. A metric may be a function of the observed and predicted arrays; lower is better."""

    metric: str | Callable[[Any, Any], Any] | None
    baseline: str | None
    pairwise: bool


class RankingOptions(Judging, total=False):
    """Who takes part in a ranking, and on which samples."""

    model: Names | None
    min_coverage: float | str | None
    common: bool


def check_keywords(given: Mapping[str, object], allowed: Any) -> None:
    """A mistyped keyword must not be dropped in silence."""
    for name in given.keys() - allowed.__optional_keys__:
        raise unknown("keyword", name, sorted(allowed.__optional_keys__))


def several(given: Any) -> list[Any]:
    """An option that takes one value or a list of them, as a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set) else [given]


def names(given: object, option: str) -> list[str]:
    """An option that takes one name or a list of them, as a list."""
    if not all(isinstance(name, str) for name in several(given)):
        raise GofError(f"{option} takes a name or a list of names, not {given!r:.60}.")
    return [name.strip() for name in several(given)]


def listed_names(given: object, option: str) -> list[str]:
    """Each may also be several, with commas between."""
    return [part.strip() for entry in names(given, option) for part in entry.split(",") if part.strip()]


def assignments(given: Assignments | None, option: str) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    parts = [str(item).partition("=") for item in several(given)]
    for name, equals, _ in parts:
        if not equals:
            raise GofError(f"{option} {name!r} has no '='. Write it as NAME=VALUE.")
    return [(name.strip(), value.strip()) for name, _, value in parts]


def one_of(given: str, choices: Sequence[str], option: str) -> str:
    choice = str(given).strip().lower()
    if choice not in choices:
        raise unknown(option, str(given), choices)
    return choice


def share(given: float | str) -> float:
    """A minimum coverage, written as 0.8 or 80%."""
    text = str(given).strip()
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        value = -1.0
    if not 0 <= value <= 1:
        raise GofError(f"--min-coverage {given!r} is not a share. Give one from 0 to 1, such as 0.8 or 80%.")
    return value
