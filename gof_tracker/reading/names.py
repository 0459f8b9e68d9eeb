"""The usual names of columns."""

import re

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
    "remark": "remark remarks rmk remark_cd remarkCode qualifier censored ResultDetectionConditionText"
    " Result_ResultDetectionCondition",
    "limit": "DetectionQuantitationLimitMeasure/MeasureValue DetectionLimit_MeasureA",
    "unit": "unit units unit_of_measure ResultMeasure/MeasureUnitCode Result_MeasureUnit",
    "limit_unit": "DetectionQuantitationLimitMeasure/MeasureUnitCode DetectionLimit_MeasureUnitA",
    "quantity": "CharacteristicName Result_Characteristic ResultSampleFractionText Result_SampleFraction"
    " MethodSpeciationName Result_MethodSpeciation parm_cd parameter_code",
}

_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_UNIT = re.compile(
    r"%|°[CF]|[a-zµμ°]{1,5}[23²³]?/(100 ?)?[a-z]{1,4}[23²³]?( as \w+)?|ntu|fnu|cfs|ppm|ppb|[mck]?m|ft|[mk]?g|[kmg]?wh?",
    re.IGNORECASE,
)


def plain(name: str) -> str:
    """A name without letter case, punctuation, or a note in brackets."""
    return re.sub(r"[\W_]+", "", _BRACKETS.sub("", name).casefold())


_ROLES = {plain(name): role for role, names in _USUAL.items() for name in names.split()}


def role_of(name: str) -> str | None:
    return _ROLES.get(plain(name))


def is_remark_of(name: str, value_column: str) -> bool:
    """Such as X_rmk for X, or r00530 for p00530."""
    name, value = plain(name), plain(value_column)
    suffixes = ("rmk", "remark", "remarkcode", "qual", "qualifier", "censored", "flag", "cd")
    return (name.startswith(value) and name[len(value) :] in suffixes) or name == f"r{value.removeprefix('p')}"


def bracketed(name: str) -> str:
    found = _BRACKETS.search(name)
    return found[1].strip() if found else ""


def unit_in(text: str) -> str | None:
    """The unit that a text such as `mg/L` or `[mg/L]` is."""
    unit = text.strip().strip("()[]").strip()
    return unit if _UNIT.fullmatch(unit) and unit.casefold() != "n/a" else None
