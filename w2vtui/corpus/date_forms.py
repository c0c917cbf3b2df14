"""Dates and times as people write them, read a shape at a time as numbers are, and those that are counted."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.number_forms import Letters, whole

ORDERS = ("dmy", "mdy", "ymd")
UNITS = ("Y", "M", "D", "m", "s", "us")  # in which a date may be given, as NumPy calls them
YEAR, MONTH, DAY, MINUTE, SECOND, FRACTION = range(len(UNITS))
DATE = np.dtype([("local", "M8[us]"), ("zone", np.int16), ("unit", np.int8)])
Dates = NDArray[Any]  # of DATE. `local` is where its year, day or second starts, as written; NaT for no date.
Span = tuple[int, int]

_NOWHERE = (0, 0)
_FIRST_SHORT_YEAR = 1950
_MONTHS = (  # English, French, German, Spanish, Italian, Portuguese and Dutch
    "january janvier januar jänner enero gennaio janeiro januari",
    "february février februar febrero febbraio fevereiro februari",
    "march mars märz mrz marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december décembre dezember diciembre dicembre dezembro",
)
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)(s|rs?|\w*day)?|st|nd|rd|th|er|of|at|de|c|ca|circa|[年月日년월일]")
_ZONES = {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "CET": 1, "CEST": 2}
_ZONE = r" ?(?P<zone>Z|[A-Z]{2,3}T|UTC)? ?(?:(?P<sign>[-+])(?P<zone_hour>00?):?(?P<zone_minute>00)?)?"
_FRACTION = r"(?:[.,](?P<fraction>0{1,6})0*)?"
_CLOCK = re.compile(
    rf"(?:^|T|(?<=[ _:]))(?P<hour>00?):(?P<minute>00)(?::(?P<second>00){_FRACTION})?"
    rf"(?: ?(?P<half>[AaPp])\.? ?[Mm]\.?)?{_ZONE}(?![0:])"
)
_PACKED_CLOCK = re.compile(rf"T(?P<hour>00)(?P<minute>00)?(?P<second>00)?{_FRACTION}(?P<half>){_ZONE}$")
_SECONDS_SINCE_1970 = (1e8, 4.2e9)  # 1973 to 2103
_SPREADSHEET_DAYS = (10_000, 75_000)  # 1927 to 2105


def no_dates(count: int) -> Dates:
    dates = np.zeros(count, DATE)
    dates["local"] = np.datetime64("NaT", "us")
    return dates


def _dates(year: Any, month: Any, day: Any, is_fit: Any = True) -> Dates:
    """A month or a day of 0 is not known, as in 1850-00-00."""
    months = ((year - 1970) * 12 + np.maximum(month, 1) - 1).astype("M8[M]")
    days = months.astype("M8[D]") + np.maximum(day - 1, 0).astype("m8[D]")
    is_fit = is_fit & (year > 0) & (month <= 12) & ((month > 0) | (day == 0)) & (days < months + np.timedelta64(1, "M"))
    dates = no_dates(len(year))
    dates["local"][is_fit] = days[is_fit]
    dates["unit"] = np.where(day > 0, DAY, np.where(month > 0, MONTH, YEAR))
    return dates


def _clock(clock: re.Match[str], letters: Letters) -> tuple[NDArray[Any], NDArray[Any]]:
    """The time of day, which is NaT if there is no such time, and the zone in minutes."""
    hour, minute, second, fraction, zone_hour, zone_minute = (
        whole(letters, clock.span(name))
        for name in ("hour", "minute", "second", "fraction", "zone_hour", "zone_minute")
    )
    is_fit = (hour <= (12 if clock["half"] else 24)) & (minute < 60) & (second <= 60)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "Pp")
    time = (((hour * 60 + minute) * 60 + second) * 10**6 + fraction * 10 ** (6 - len(clock["fraction"] or ""))).astype(
        "m8[us]"
    )
    time[~is_fit] = np.timedelta64("NaT", "us")
    zone = (60 * zone_hour + zone_minute) * (-1 if clock["sign"] == "-" else 1) + 60 * _ZONES.get(clock["zone"], 0)
    return time, zone


def hours_of(shape: str, letters: Letters) -> dict[str, NDArray[Any]]:
    """A time with no date is a number of hours."""
    clock = _CLOCK.fullmatch(shape)
    return {"": _clock(clock, letters)[0] / np.timedelta64(1, "h")} if clock else {}


def _month(word: str) -> int:
    months = [at for at, names in enumerate(_MONTHS, 1) if len(word) >= 3 and f" {word}" in f" {names}"]
    return months[0] if len(months) == 1 else 0


def _layouts(shape: str, has_month: bool, order: str) -> dict[str, tuple[Span, Span, Span]]:
    """Where the year, the month and the day may be, by order. The key is "" where there is no choice."""
    runs = [run.span() for run in re.finditer("0+", shape)]
    sizes = "".join(str(min(end - start, 9)) for start, end in runs)
    if has_month:
        if sizes == "4" or re.fullmatch(r"\w+-00", shape):  # a spreadsheet's Jan-24
            return {"": (runs[0], _NOWHERE, _NOWHERE)}
        if re.fullmatch("4[12]|[12][24]", sizes):
            year, day = runs if sizes[0] == "4" else runs[::-1]
            return {"": (year, _NOWHERE, day)}
    elif sizes == "4" and not re.search("[-.,]0", shape.replace("c.", "").replace("ca.", "")):
        return {"": (runs[0], _NOWHERE, _NOWHERE)}
    elif re.fullmatch("4[12]|[12]4", sizes) and not re.search("0[., ]0", shape):
        year, month = runs if sizes[0] == "4" else runs[::-1]
        return {"": (year, month, _NOWHERE)}
    elif re.fullmatch("4[12][12]", sizes):
        return {"": (runs[0], runs[1], runs[2])}
    elif re.fullmatch("[12][12][24]", sizes) and "0,0" not in shape:
        first, second, third = runs
        layouts = {"dmy": (third, second, first)}
        if "0." not in shape or order == "mdy":  # those who write dots put the day first
            layouts["mdy"] = (third, first, second)
        return layouts | ({"ymd": (first, second, third)} if sizes == "222" else {})
    return {}


def dates_of(shape: str, letters: Letters, order: str) -> dict[str, Dates]:
    """Their values by each order of day, month and year that the shape allows."""
    if clock := _CLOCK.search(shape) or _PACKED_CLOCK.search(shape):
        shape = shape.replace(clock[0], " " * len(clock[0]), 1)
    words = [word.lower() for word in re.findall(r"[^0 ,./_?~()\[\]-]+", shape)]
    months = [_month(word) for word in words if not _FILLER.fullmatch(word)]
    if len(months) > 1 or not all(months):
        return {}
    is_packed = clock and shape.rstrip() == "0" * 8
    found = {}
    for name, spans in ({"": ((0, 4), (4, 6), (6, 8))} if is_packed else _layouts(shape, bool(months), order)).items():
        year, month, day = (whole(letters, span) for span in spans)
        if spans[0][1] - spans[0][0] == 2:
            year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
        dates = found[name] = _dates(year, month + sum(months), day, day > 0 if name or clock else True)
        if clock:
            time, dates["zone"] = _clock(clock, letters)
            dates["local"] += time
            dates["unit"] = FRACTION if clock["fraction"] else SECOND if clock["second"] else MINUTE
    return found


def counted_dates(numbers: NDArray[np.float64], may_be_days: bool) -> Dates:
    """Dates that are written as one number: 20240131, seconds or finer since 1970, or a spreadsheet's days."""
    dates = no_dates(len(numbers))
    dates["unit"] = FRACTION
    for per_second in (1, 1e3, 1e6, 1e9):
        is_in = (numbers >= _SECONDS_SINCE_1970[0] * per_second) & (numbers < _SECONDS_SINCE_1970[1] * per_second)
        dates["local"][is_in] = (numbers[is_in] * (1e6 / per_second)).astype("M8[us]")
    if may_be_days:
        is_in = (numbers >= _SPREADSHEET_DAYS[0]) & (numbers < _SPREADSHEET_DAYS[1])
        dates["local"][is_in] = np.datetime64("1899-12-30") + np.rint(numbers[is_in] * 86400).astype("m8[s]")
    for clock in (1, 10**6):  # without and with six digits for the time
        is_in = (numbers >= 1000_00_00 * clock) & (numbers < 2200_00_00 * clock)
        day, time = np.divmod(numbers[is_in].astype(np.int64), clock)
        packed = _dates(day // 10_000, day // 100 % 100, day % 100)
        packed["local"] += (time // 10_000 * 3600 + time // 100 % 100 * 60 + time % 100).astype("m8[s]")
        dates[is_in] = packed
    return dates
