"""Which reading options go together, and how they are spelled."""

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, Purpose, Reading, several

_OF_FORECAST_COLUMNS = ("model_column", "quantile", "quantiles", "level")


def flag(option: str) -> str:
    return "quantiles=" if option == "quantiles" else f"--{option.replace('_', '-')}"


def is_off(given: object) -> bool:
    return given is None or (isinstance(given, str) and given.lower() == "none")


def named_by(options: Reading, *roles: str) -> set[str]:
    """The columns that these options name, in lower case."""
    return {str(name).casefold() for role in roles for name in several(options.get(role))}


def check_options(options: Predicting, purpose: Purpose, model_given: bool) -> None:
    if options.get("equation") is not None and (options.get("wide") or options.get("predicted") is not None):
        raise GofError("--equation makes the predictions, so it cannot go with --predicted or --wide.")
    if options.get("site_columns"):
        _check_site_columns(options, purpose)
    _check_forecast_columns(options, model_given)


def _check_site_columns(options: Predicting, purpose: Purpose) -> None:
    if purpose == "score":
        raise GofError(
            "--site-columns gives observed or predicted values, and score needs both. Use add-samples and record."
        )
    for option in ("observed", "predicted", "equation", "wide", "remark", *_OF_FORECAST_COLUMNS):
        if (given := options.get(option)) is not None and given is not False:
            raise GofError(
                f"--site-columns takes every numeric column for a site, so it cannot go with {flag(option)}."
            )


def _check_forecast_columns(options: Predicting, model_given: bool) -> None:
    given = [name for name in _OF_FORECAST_COLUMNS if not is_off(options.get(name))]
    if given and options.get("equation") is not None:
        raise GofError(f"--equation makes one prediction for each row, so it cannot go with {flag(given[0])}.")
    if "model_column" in given and model_given:
        raise GofError("--model-column names the models, so it cannot go with --model. Leave one out.")
    if "quantile" in given and (others := [name for name in given if name in ("quantiles", "level")]):
        raise GofError(f"--quantile gives each row's level, so it cannot go with {flag(others[0])}.")
    for name in ("lead", "repeat", "quantile", "model_column"):
        if not isinstance(options.get(name), str | None):
            plural = f" Give an array as {name}s=." if name in ("lead", "repeat") else ""
            raise GofError(f"{name}= is the name of one column.{plural}")
