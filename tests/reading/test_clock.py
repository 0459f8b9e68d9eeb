"""Times, zones and durations as they are typed."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from gof_tracker.common import clock
from gof_tracker.common.clock import DAY, HOUR, MINUTE, NO_TIME, SECOND, micros
from gof_tracker.evaluation import calendar
from gof_tracker.reading.cells import dates, zones
from tests.helpers import refused

# Places that have used each abbreviation, in January or July of some year.
PLACES = "UTC Etc/GMT Europe/Lisbon Europe/Berlin Europe/Athens America/St_Johns America/Halifax America/New_York"
PLACES += " America/Chicago America/Denver America/Los_Angeles America/Anchorage America/Whitehorse Pacific/Honolulu"
PLACES += " Pacific/Pago_Pago Pacific/Guam Asia/Seoul"


def test_each_abbreviation_has_the_offset_that_the_zone_database_gives_it():
    seasons = [(1970, 1), (2024, 1), (2024, 7)]
    moments = [datetime(*season, 15, tzinfo=ZoneInfo(place)) for season in seasons for place in PLACES.split()]
    known = {moment.tzname().upper(): moment.utcoffset() // timedelta(microseconds=1) for moment in moments}
    known |= {"Z": 0, "YST": -9 * HOUR, "HAST": known["HST"], "HADT": known["HST"] + HOUR}
    assert {name: zones.offset_of(name.lower()) for name in zones._HOURS_AHEAD} == {
        name: known[name] for name in zones._HOURS_AHEAD
    }


@pytest.mark.parametrize(
    ("typed", "first", "after"),
    [
        ("2024", (2024, 1, 1), (2025, 1, 1)),
        (" 2024-2 ", (2024, 2, 1), (2024, 3, 1)),
        ("2023/12", (2023, 12, 1), (2024, 1, 1)),
        ("2023-11", (2023, 11, 1), (2023, 12, 1)),
        ("20240229", (2024, 2, 29), (2024, 3, 1)),
        (date(2024, 3, 5), (2024, 3, 5), (2024, 3, 6)),
    ],
)
def test_a_period_lasts_to_its_last_microsecond(typed, first, after):
    assert clock.period(typed, "--since") == (datetime(*first), datetime(*after) - timedelta(microseconds=1))


def test_a_single_time_and_what_is_no_time():
    assert clock.period("2024-03-31t14:00z", "--at") == (datetime(2024, 3, 31, 14, tzinfo=UTC),) * 2
    assert (clock.as_of("1970-01-01"), clock.as_of(None)) == (DAY - 1, clock.END)
    with refused("--as-of '2024-13'"):
        clock.as_of("2024-13")


@pytest.mark.parametrize(
    ("typed", "length", "shown"),
    [
        ("90s", 90 * SECOND, "90s"),
        ("0.5 sec", SECOND // 2, "0.5s"),
        ("60 Minutes", HOUR, "1h"),
        ("30m", 30 * MINUTE, "30min"),
        ("1.5 hrs", 90 * MINUTE, "90min"),
        ("2 days", 2 * DAY, "2d"),
        (timedelta(0), 0, "0s"),
    ],
)
def test_durations(typed, length, shown):
    assert (clock.duration(typed), clock.duration_text(length)) == (length, shown)


@pytest.mark.parametrize("typed", ["5ms", "5", "1 week", timedelta(seconds=-1)])
def test_what_is_no_duration(typed):
    with refused("--tolerance"):
        clock.duration(typed)


@pytest.mark.parametrize(("typed", "minutes"), [("+5:30", 330), ("utc-0330", -210), ("GMT +1", 60), ("5", None)])
def test_offsets(typed, minutes):
    assert clock.fixed_offset(typed) == (minutes and timedelta(minutes=minutes))


def test_a_mistyped_zone_gets_the_nearest():
    with refused("Europe/Berlin"):
        clock.zone_name("Europe/Berln")


def test_a_day_whose_midnight_is_skipped_or_repeated_starts_at_its_first_moment():
    midnights = np.array([micros(datetime(2024, 3, 10)), micros(datetime(2024, 11, 3))])
    assert list(calendar.instants(midnights, "America/Havana", whole_days=True) - midnights) == [5 * HOUR, 4 * HOUR]
    assert list(calendar.instants(midnights, "America/Havana")) == [NO_TIME] * 2


def test_days_and_months_are_those_of_the_zone():
    late = np.array([micros(datetime(2024, 1, 31, 20))])
    assert [calendar.period_numbers(late, "month", tz)[0] % 12 for tz in (None, "UTC+05:00")] == [0, 1]
    assert calendar.days(late, "UTC+05:00") - calendar.days(late, None) == 1


def test_a_months_edge_holds_for_every_time_or_not_at_all():
    firsts = np.arange("2000-01", "2025-01", dtype="M8[M]").astype("M8[us]").view(np.int64)
    one_later = firsts + DAY * (np.arange(len(firsts)) == 1)
    found = [calendar.at_month_edge(times, None) for times in (firsts, firsts - DAY, firsts + DAY, one_later)]
    assert found == [True, True, False, False]
    assert calendar.at_month_edge(firsts + 20 * HOUR - 2 * DAY, "Asia/Tokyo")


@pytest.mark.parametrize(
    ("texts", "day_first"),
    [
        (["13/01/2024"], True),
        (["Sat, 01/13/2024"], False),
        (["12/01/2024", "02/02/2024"], None),
        (["01/12/2024"], None),
        (["02/02/2024"], True),
        (["01.02.2024"], True),
        (["01.13.2024"], True),
    ],
)
def test_what_dates_show_about_their_order(texts, day_first):
    assert dates.day_comes_first(texts) is day_first


@pytest.mark.parametrize(
    ("text", "day"),
    [("1850", date(1850, 1, 1)), ("Mar 1850", date(1850, 3, 1)), ("1850 Mar 4", date(1850, 3, 4))],
)
def test_dates_in_parts_and_words(text, day):
    assert dates.day_number(text, True) == (day - date(1970, 1, 1)).days


@pytest.mark.parametrize("text", ["2024.5", "1500", "2500", "Ma 2024", "Mar 4", "Mar 24", "4 Mar 124", "004 Mar 2024"])
def test_what_is_no_date(text):
    with pytest.raises(ValueError):
        dates.day_number(text, True)


@pytest.mark.parametrize(
    ("text", "since_midnight"),
    [
        ("0930", 570 * MINUTE),
        ("093015", 570 * MINUTE + 15 * SECOND),
        ("9 pm", 21 * HOUR),
        ("00:00:01.25", 1_250_000),
        ("00:00:00.1234567", 123_456),
        ("24:00", DAY),
        *((text, None) for text in ("24:01", "13:00 pm", "10:60", "10:00:60", "10:00 XYZ")),
    ],
)
def test_clock_times(text, since_midnight):
    if since_midnight is None:
        with pytest.raises(ValueError):
            dates.clock_time(text)
    else:
        assert dates.clock_time(text) == (since_midnight, None)
