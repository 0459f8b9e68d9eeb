"""The codes of the USGS and the Water Quality Portal, in lower case.

The portal's follow its domain lists, as USEPA/EPATADA holds and classes them. Those of NWIS follow the USGS's own
R packages.
"""

import re
from typing import NamedTuple

from gof_tracker.evaluation.arrays import ABOVE, BELOW
from gof_tracker.reading.names import plain, role_of


class NoSample(NamedTuple):
    """Rows with this code in one of these columns say nothing about the site."""

    what: str
    columns: str
    code: str


_QUALITY_CONTROL = "blank, spike or other control"
_NO_SAMPLES = (
    # Replicates and splits are of the site's own water, so they stay.
    NoSample(
        _QUALITY_CONTROL,
        "ActivityTypeCode Activity_TypeCode",
        r".*(blank|spike|calibration|reference|control standard|(nega|posi)tive control|precision|sensitivity"
        r"|quality control sample ?- ?other).*",
    ),
    NoSample(_QUALITY_CONTROL, "samp_type_cd sample_type_cd", "[123468bk]"),
    NoSample(_QUALITY_CONTROL, "medium_cd", "..q"),
    NoSample("rejected", "ResultStatusIdentifier Result_MeasureStatusIdentifier", "rejected"),
    NoSample("rejected", "MeasureQualifierCode Result_MeasureQualifierCode", r"(.*\W)?(r|nlbl|nlro)(?<!j-r)(\W.*)?"),
    NoSample("rejected", "dqi_cd", "[qx]"),
)
NO_SAMPLES = {plain(name): rule for rule in _NO_SAMPLES for name in rule.columns.split()}

# Words in place of a value.
NON_DETECT = r"n\.?d\.?|bdl|[<≤]=?\s*(lo[dq]|[mp]?[drq]l)|\*?(not|non)[ -]?(detect|present).*|below .*(limit|level)"
RDB_MISSING = ("ice", "eqp", "ssn", "dis", "rat", "mnt", "bkw", "fld", "dry", "zfl", "pr", "pmp", "tst", "***", "--")

_PHRASES = {
    BELOW: re.compile(
        rf"{NON_DETECT}|left|less than|trace|.*below.*(limit|level)|detected not quantified"
        r"|between inst detect and quant limit|\*present <ql"
    ),
    ABOVE: re.compile(r"right|greater than|.*above.*(limit|level|range)|\*present >ql"),
}
_CODES = {BELOW: "< <= ≤ ≤= nd u uj bdl lessthan", ABOVE: "> >= ≥ ≥= greaterthan"}
# These letters mean other things in other columns.
_PORTAL_CODES = {BELOW: "2-5b <2b bql brl bu cug d>t dl idl k kk lt ltgte rnon", ABOVE: "e ee gt ll"}
_NWIS_CODES = {BELOW: "m r", ABOVE: ""}
_LONGEST_CODE = 3  # of those that only a space parts


def sign_of(remark: str, column: str) -> int:
    """BELOW or ABOVE if the remark, or one of the codes joined in it, marks a censored value; else 0."""
    remark = remark.lower()
    if "cens" in column.lower() and remark in ("true", "yes", "1"):
        return BELOW
    codes = _codes_in(remark)
    for sign in (BELOW, ABOVE):
        if _PHRASES[sign].fullmatch(remark) or codes & _censoring_codes(sign, column):
            return sign
    return 0


def _codes_in(remark: str) -> set[str]:
    """As in `A:<:e`, `A, <` or `['ESTIMATED', 'LESSTHAN']`. A sentence with a sign in it is no list of codes."""
    codes = {code.strip(" '\"[]{}") for code in re.split("[:;,|]", remark)}
    words = remark.split()
    if all(len(word) <= _LONGEST_CODE and not re.search(r"\d", word) for word in words):
        codes.update(words)
    return codes


def _censoring_codes(sign: int, column: str) -> set[str]:
    codes = _CODES[sign].split()
    if role_of(column) == "portal_qualifier":
        codes += _PORTAL_CODES[sign].split()
    elif re.fullmatch(r"remarkcd|r\d{5}", plain(column)):
        codes += _NWIS_CODES[sign].split()
    return set(codes)


def is_water_data(names: list[str]) -> bool:
    """Whether these are the columns of the USGS Water Data API."""
    found = set(map(plain, names))
    return found >= {"monitoringlocationid", "time", "value"} and bool(
        found & {"parametercode", "timeseriesid", "statisticid", "unitofmeasure", "approvalstatus"}
    )
