from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.timetable import Every, Timetable, local_time

LISBON = "Europe/Lisbon"
ZONES = [
    LISBON,
    "America/New_York",
    "America/Santiago",
    "America/Nuuk",
    "Asia/Kathmandu",
    "Australia/Lord_Howe",
]


def runs(timetable, start, count):
    at = datetime.fromisoformat(start).timestamp()
    times = [at := timetable.next_run(at) for _ in range(count)]
    return [f"{datetime.fromtimestamp(run, ZoneInfo(timetable.zone)):%m-%d %H:%M%z}" for run in times]


@pytest.mark.parametrize(
    ("timetable", "start", "expected"),
    [
        (Timetable(Every.DAILY, 1, 30, LISBON), "2027-03-27T01:30Z", "03-28 02:30+0100,03-29 01:30+0100"),
        (Timetable(Every.DAILY, 1, 30, LISBON), "2027-10-30T12:00Z", "10-31 01:30+0100,11-01 01:30+0000"),
        (Timetable(Every.HOURLY, 0, 30, LISBON), "2027-10-31T00:00Z", "10-31 01:30+0100,10-31 01:30+0000"),
        (Timetable(Every.HOURLY, 0, 30, LISBON), "2027-03-28T00:00Z", "03-28 00:30+0000,03-28 02:30+0100"),
        (Timetable(Every.HOURLY, 0, 0, "Asia/Kolkata"), "2027-01-04T00:00Z", "01-04 06:00+0530"),
        (Timetable(Every.DAILY, 23, 30, "America/Nuuk"), "2027-03-28T01:10Z", "03-28 00:30-0100"),
        (Timetable(Every.WEEKDAYS, 9, 0, LISBON), "2027-01-01T08:59Z", "01-01 09:00+0000,01-04 09:00+0000"),
        (Timetable(Every.WEEKLY, 9, 0, LISBON, 6), "2027-01-01T00:00Z", "01-03 09:00+0000,01-10 09:00+0000"),
        (
            Timetable(Every.MONTHLY, 9, 0, LISBON, day=31),
            "2028-02-01T00:00Z",
            "02-29 09:00+0000,03-31 09:00+0100,04-30 09:00+0100",
        ),
    ],
)
def test_next_runs(timetable, start, expected):
    assert runs(timetable, start, len(expected.split(","))) == expected.split(",")


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("hour", [0, 1, 2])
def test_a_daily_run_comes_once_on_every_day_of_a_year(zone, hour):
    midnight = datetime(2026, 12, 31, 23, 59, tzinfo=ZoneInfo(zone)).isoformat()
    days = [run[:5] for run in runs(Timetable(Every.DAILY, hour, 15, zone), midnight, 365)]
    assert days == [f"{date(2027, 1, 1) + timedelta(n):%m-%d}" for n in range(365)]


timetables = st.builds(
    Timetable,
    st.sampled_from(Every),
    st.integers(0, 23),
    st.integers(0, 59),
    st.sampled_from(ZONES),
    st.integers(0, 6),
    st.integers(1, 31),
)


@settings(derandomize=True, deadline=None)
@given(timetables, st.floats(1.7e9, 2e9))
def test_the_next_run_does_not_depend_on_when_it_is_asked_for(timetable, now):
    run = timetable.next_run(now)
    assert now < run < now + 32 * 86400
    assert timetable.next_run(max(now, run - 0.5)) == run < timetable.next_run(run)


@pytest.mark.parametrize(
    ("every", "day", "words"),
    [
        (Every.HOURLY, 1, "Hourly at :05"),
        (Every.DAILY, 1, "Daily at 09:05"),
        (Every.WEEKDAYS, 1, "Weekdays at 09:05"),
        (Every.WEEKLY, 1, "Wednesdays at 09:05"),
        (Every.MONTHLY, 12, "Monthly on the 12th at 09:05"),
        (Every.MONTHLY, 22, "Monthly on the 22nd at 09:05"),
        (Every.MONTHLY, 31, "Monthly on the last day at 09:05"),
    ],
)
def test_describe(every, day, words):
    assert Timetable(every, 9, 5, LISBON, 2, day).describe() == f"{words} (Europe/Lisbon)"


def test_local_time():
    at = datetime.fromisoformat("2027-01-04T03:30Z").timestamp()
    assert local_time(at, "Asia/Kolkata") == "Mon 4 Jan, 09:00"


@pytest.mark.parametrize(
    ("hour", "zone", "message"), [(24, LISBON, "hour"), (9, "Europe", "time zone"), (9, "", "time zone")]
)
def test_an_impossible_timetable_is_refused(hour, zone, message):
    with pytest.raises(ValueError, match=message):
        Timetable(Every.DAILY, hour, 0, zone)
