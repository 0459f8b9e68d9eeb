"""The usual names of columns."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gof_tracker.common import limits

KEY_ROLES = ("id", "site", "time")

_USUAL = {
    "id": "id sample_id sample_no sample_number row_id record_id uid",
    "site": "site site_no site_id site_number site_code station station_id station_no unique_id gauge gage"
    " gauge_id gage_id MonitoringLocationIdentifier Location_Identifier monitoring_location_id",
    "time": "date time datetime timestamp ds valid_time sample_date sample_time sample_datetime sample_dt sample_tm"
    " ActivityStartDate ActivityStartTime/Time Activity_StartTime datum date_time_utc time_utc",
    "zone": "tz tz_cd timezone sample_start_time_datum_cd ActivityStartTime/TimeZoneCode Activity_StartTimeZone",
    "observed": "observed obs observation observations observed_value actual actuals y y_true y_test y_obs target"
    " truth ground_truth true measured",
    "predicted": "predicted pred preds prediction predictions predicted_value y_pred y_hat sim simulated simulation"
    " forecast modeled modelled fitted",
    "result": "ResultMeasureValue Result_Measure result_va",
    "remark": "remark remarks rmk remark_cd remarkCode qualifier qualifiers censored ResultDetectionConditionText"
    " Result_ResultDetectionCondition",
    "portal_qualifier": "MeasureQualifierCode Result_MeasureQualifierCode",
    "limit": "DetectionQuantitationLimitMeasure/MeasureValue DetectionLimit_MeasureA rpt_lev_va detection_limit"
    " reporting_limit quantitation_limit method_detection_limit",
    "unit": "unit units unit_of_measure ResultMeasure/MeasureUnitCode Result_MeasureUnit",
    "limit_unit": "DetectionQuantitationLimitMeasure/MeasureUnitCode DetectionLimit_MeasureUnitA",
    "quantity": "CharacteristicName Result_Characteristic ResultSampleFractionText Result_SampleFraction"
    " MethodSpeciationName Result_MethodSpeciation parm_cd parameter_code",
    "medium": "ActivityMediaName Activity_Media medium_cd",
    "statistic": "StatisticalBaseCode Result_StatisticalBase statistic_id stat_cd",
}
# These have other uses too, so they count only where no column has a usual name. The earlier name goes first.
_SECOND_CHOICE = {
    "site": "location_id location item_id",
    "time": "target_end_date value_time timestamp_start",
    "limit": "mdl rl dl lod loq limit",
}
# These count only where the content agrees, and are else columns like any other. The earlier name goes first.
_OF_FORECASTS = {
    "lead": "lead lead_time horizon",
    "issued": "issued issue_time cutoff reference_date reference_time forecast_date origin_date",
    "repeat": "repeat repetition",
    "model": "model model_id",
    "quantile": "quantile quantile_level",
    "target": "target target_type target_variable",
    "output": "output_type output_type_id",
    "observed": "oracle_value true_value",
}
_TIME_PARTS = {
    "year": "year yr yyyy yy y jahr",
    "month": "month mon mnth mo mm m monat",
    "day": "day dy dd d day_of_month tag",
    "day_of_year": "doy jday yday day_of_year julian_day julian",
    "hour": "hour hr hh h hhmm hour_of_day hour_ending stunde",
    "minute": "minute min mn mi",
    "second": "second sec ss s",
}

_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")


def without_brackets(name: str) -> str:
    return _BRACKETS.sub("", name)


def bracketed(name: str) -> str:
    found = _BRACKETS.search(name)
    return found[1].strip() if found else ""


@lru_cache(maxsize=2 * limits.COLUMNS)
def plain(name: str) -> str:
    """A name without letter case, punctuation, or a note in brackets."""
    return re.sub(r"[\W_]+", "", without_brackets(name).casefold())


def _by_name(meanings: dict[str, str]) -> dict[str, str]:
    return {plain(name): meaning for meaning, names in meanings.items() for name in names.split()}


_ROLES, _SECOND_ROLES, _PARTS = _by_name(_USUAL), _by_name(_SECOND_CHOICE), _by_name(_TIME_PARTS)
_FORECAST_ROLES = _by_name(_OF_FORECASTS)


def role_of(name: str) -> str | None:
    return _ROLES.get(plain(name))


def usual_columns(role: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if role_of(name) == role]


def second_role_of(name: str) -> str | None:
    return _SECOND_ROLES.get(plain(name))


def any_role_of(name: str) -> str | None:
    return role_of(name) or second_role_of(name)


def second_choices(role: str, names: list[str]) -> list[str]:
    """Those of the names that could have the role, the likeliest first."""
    found = [name for name in names if second_role_of(name) == role]
    return sorted(found, key=lambda name: list(_SECOND_ROLES).index(plain(name)))


def forecast_role_of(name: str) -> str | None:
    return _FORECAST_ROLES.get(plain(name))


def forecast_columns(role: str, names: Iterable[str]) -> list[str]:
    """Those of the names that could have the role in a forecast, the likeliest first."""
    found = [name for name in names if forecast_role_of(name) == role]
    return sorted(found, key=lambda name: list(_FORECAST_ROLES).index(plain(name)))


def time_part_of(name: str) -> str | None:
    return _PARTS.get(plain(name))


def hints_at_time(name: str) -> bool:
    return bool(re.search("date|datum|day|time|yymm|hhmm|hour|clock|zeit|heure|hora", name.casefold()))


def remarked_on(name: str) -> set[str]:
    """The plain names of the columns that this could be the remark of: X for X_rmk, or p00530 for r00530."""
    name = plain(name)
    suffixes = ("rmk", "remark", "remarkcode", "qual", "qualifier", "censored", "flag", "cd")
    found = {name.removesuffix(suffix) for suffix in suffixes if name.endswith(suffix)}
    return found | {name[1:], f"p{name[1:]}"} if name.startswith("r") else found
