"""Parse a column of timestamps.

The format is decided for the whole column, because one value cannot tell 213059 seconds from 21:30:59, or
1 February from 2 January.
"""

import math
import re
import statistics
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import dateutil.parser
import numpy as np

from buoylight.chart.navigation.records import Clock
from buoylight.errors import InputError

DAY_S = 86400
HOUR_S = 3600
UNIX_EPOCH_DAY = date(1970, 1, 1).toordinal()
MAX_TIME_LENGTH = 100
_REFERENCE_COUNT = 5  # an undated time is placed nearest to the median of so many previous times
_UNIX_RANGE_S = (5e8, 5e9)  # 1985 to 2128
_MIN_NUMERIC_STEP = 0.002  # smaller steps are fractions of a day, or 1,001 read with a decimal comma
_MIN_COMPACT_FRACTION = 0.9  # of the values that must be valid as hhmmss
_MIN_UNPADDED_COMPACT = 10000  # 01:00:00 as hhmmss
_DEFAULT_DATE = datetime(2000, 1, 1)
_DATE_ORDERS = ("dmy", "mdy", "ymd")

_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?(?= ?s?$)", re.IGNORECASE)
_BASIC_ISO = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\d\d)(?!\d)")
_SECONDS_AND_SUFFIX = (
    r"(?P<second>\d\d?)(?:[.,:](?P<fraction>\d+))?(?!\d)"
    r"(?: ?(?P<meridiem>[ap])\.? ?m\b\.?)?"
    r"(?: ?(?:Z|UTC|(?!OCT|SAT|SEPT)[A-Z]{2,3}T)\b)?"
    r"(?: ?(?P<sign>[+-])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?(?![\d/.-]))?"
)
_COLON_CLOCK = re.compile(rf"T?(?<![\d+])(?P<hour>\d{{1,3}}):(?P<minute>\d\d?):{_SECONDS_AND_SUFFIX}", re.IGNORECASE)
_DOT_CLOCK = re.compile(rf"T?(?<![\d.])(?P<hour>\d\d?)\.(?P<minute>\d\d)\.{_SECONDS_AND_SUFFIX}", re.IGNORECASE)
_TIME_ZONE = re.compile(r"\d ?(?:Z|UTC|GMT|[+-]\d\d:?(?:\d\d)?)$", re.IGNORECASE)
_ISO_DATE = re.compile(r"(?:19|20)\d\d(?:[-/.]\d\d[-/.]|\d{4}T)")
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{4}|\d\d?)[-/.:] ?(\d\d?)[-/.:] ?(\d{4}|\d\d?)(?!\d)")


class TimeColumn(NamedTuple):
    """`times_s` is NaN where a value is unreadable. `has_assumed_unit` says that bare numbers were taken as seconds."""

    times_s: np.ndarray
    has_assumed_unit: bool = False
    clock: Clock = Clock.RELATIVE


def resolve_days(clock_times_s: Sequence[float], references_s: Sequence[float | None]) -> list[float]:
    """Add whole days to each time of day, so that it lies nearest to its reference.

    A time with no reference follows the median of the previous times, which one wrong time cannot displace.
    """
    first_reference_s = next((reference_s for reference_s in references_s if reference_s is not None), None)
    times_s: list[float] = []
    for clock_s, reference_s in zip(clock_times_s, references_s, strict=True):
        if reference_s is None and times_s:
            reference_s = statistics.median_low(times_s[-_REFERENCE_COUNT:])
        elif reference_s is None:
            reference_s = clock_s if first_reference_s is None else first_reference_s
        times_s.append(clock_s + DAY_S * round((reference_s - clock_s) / DAY_S))
    return times_s


def _split_timestamp(text: str) -> tuple[float, str]:
    """Return the seconds since midnight, less any UTC offset, and the remaining text, which holds the date."""
    text = _BASIC_ISO.sub(r"\1-\2-\3 \4:\5:\6", " ".join(text.split()))
    matches = list(_COLON_CLOCK.finditer(text)) or list(_DOT_CLOCK.finditer(text))
    if not matches:
        if re.search(r"\d:\d\d", text):
            raise InputError(f"the time {text!r} has no seconds, or no hours")
        raise InputError(f"{text!r} is not a time; give seconds, 21:30:05 or 2024-05-01 21:30:05")
    match = matches[-1]  # in 13.05.24 21.30.05 the date also matches
    hour, minute, second = (int(match[name]) for name in ("hour", "minute", "second"))
    date_text = re.sub(r"[(\[][^()\[\]]*[)\]]", "", f"{text[: match.start()]} {text[match.end() :]}")
    if minute >= 60 or second > 60 or (match["meridiem"] and hour > 12):
        raise InputError(f"{text!r} is not a time of day")
    if match["meridiem"]:
        hour = hour % 12 + (12 if match["meridiem"].lower() == "p" else 0)
    clock_s = hour * HOUR_S + minute * 60 + float(f"{second}.{match['fraction'] or 0}")
    if match["sign"]:
        offset_s = int(match["offset_hours"]) * HOUR_S + int(match["offset_minutes"] or 0) * 60
        clock_s += offset_s if match["sign"] == "-" else -offset_s
    return clock_s, date_text.strip() if re.search(r"\d", date_text) else ""


def _parse_day(text: str, order: str) -> float:
    """Return days since 1970, or NaN. `order`, such as "dmy", applies to a numeric date with no leading year."""
    try:
        if match := _NUMERIC_DATE.search(text):
            parts = dict(zip("ymd" if len(match[1]) == 4 else order, map(int, match.groups()), strict=True))
            year = parts["y"] + _DEFAULT_DATE.year if parts["y"] < 100 else parts["y"]
            return date(year, parts["m"], parts["d"]).toordinal() - UNIX_EPOCH_DAY
        parsed = dateutil.parser.parse(text[:MAX_TIME_LENGTH], default=_DEFAULT_DATE, ignoretz=True)
        return parsed.toordinal() - UNIX_EPOCH_DAY
    except ValueError, ArithmeticError:
        return math.nan


def _apply_dates(clocks_s: np.ndarray, date_texts: Sequence[str], order: str) -> np.ndarray:
    days = {text: _parse_day(text, order) if text else 0 for text in set(date_texts)}
    times_s = np.array([days[text] for text in date_texts]) * DAY_S + clocks_s
    indices = np.flatnonzero(np.isfinite(times_s)).tolist()
    if not all(date_texts[index] for index in indices):
        references_s = [times_s[index] if date_texts[index] else None for index in indices]
        times_s[indices] = resolve_days(clocks_s[indices].tolist(), references_s)
    return times_s


def _compute_steps(times_s: np.ndarray) -> np.ndarray:
    return np.diff(times_s[np.isfinite(times_s)])


def _choose_date_order(clocks_s: np.ndarray, date_texts: Sequence[str], lines: Sequence[int]) -> np.ndarray:
    """Return the times under the date order that is valid and, if several differ, continuous across midnight."""
    candidates = [_apply_dates(clocks_s, date_texts, order) for order in _DATE_ORDERS]
    max_valid_count = max(np.isfinite(times_s).sum() for times_s in candidates)
    candidates = [times_s for times_s in candidates if np.isfinite(times_s).sum() == max_valid_count]
    best = min(candidates, key=lambda times_s: np.abs(_compute_steps(times_s)).sum())
    steps_s = _compute_steps(best)
    for candidate in candidates[:2]:  # a two-digit year comes first only where the other orders fail or are worse
        differs = np.abs(_compute_steps(candidate) - steps_s) > 1
        for step_index in np.flatnonzero(differs & (np.abs(steps_s) > DAY_S / 2)):
            index = int(np.flatnonzero(np.isfinite(best))[step_index + 1])
            raise InputError(
                f"line {lines[index]}: the order of day and month in {date_texts[index]!r} is ambiguous; "
                "write dates as YYYY-MM-DD"
            )
    return best


def _parse_timestamps(texts: Sequence[str], dates: Sequence[str], lines: Sequence[int]) -> np.ndarray:
    clocks_s = np.full(len(texts), math.nan)
    date_texts = list(dates)
    errors = {}
    for index, text in enumerate(texts):
        try:
            clocks_s[index], date_text = _split_timestamp(text)
            date_texts[index] = date_text or dates[index]
        except InputError as error:
            errors[index] = str(error)
    times_s = _choose_date_order(clocks_s, date_texts, lines)
    invalid = [index for index in np.flatnonzero(np.isnan(times_s)).tolist() if texts[index]]
    if len(invalid) > np.isfinite(times_s).sum():
        index = next((index for index in invalid if not _NUMBER.match(texts[index])), invalid[0])
        cause = errors.get(index, f"{date_texts[index]!r} is not a date; write dates as YYYY-MM-DD")
        raise InputError(f"line {lines[index]}: {cause}")
    return times_s


def _count_regular_steps(times_s: np.ndarray) -> int:
    """Count the steps that are within half of the median step."""
    steps_s = np.abs(_compute_steps(times_s))
    steps_s = steps_s[steps_s > 0]
    if not len(steps_s):
        return 0
    median_s = np.quantile(steps_s, 0.5, method="lower")
    return int(np.count_nonzero(np.abs(steps_s - median_s) <= median_s / 2))


def _parse_compact_clocks(values: np.ndarray, is_padded: bool) -> np.ndarray | None:
    """Return `values` read as hhmmss, or None if seconds explain them better."""
    hours, remainder = np.divmod(values, 10000)
    minutes, seconds = np.divmod(remainder, 100)
    is_valid = (values >= 0) & (hours < 24) & (minutes < 60) & (seconds < 60)
    if is_valid.sum() < _MIN_COMPACT_FRACTION * np.isfinite(values).sum():
        return None
    clocks_s = (hours * HOUR_S + minutes * 60 + seconds)[is_valid].tolist()
    times_s = np.full(len(values), math.nan)
    times_s[is_valid] = resolve_days(clocks_s, [None] * len(clocks_s))
    advantage = _count_regular_steps(times_s) - _count_regular_steps(values)
    has_clock_width = is_padded or np.nanmedian(values) >= _MIN_UNPADDED_COMPACT
    return times_s if advantage > 0 or (advantage == 0 and has_clock_width) else None


def _parse_numbers(values: np.ndarray, texts: Sequence[str], unit_s: float | None) -> TimeColumn:
    if unit_s is not None:
        is_unix = _UNIX_RANGE_S[0] <= np.nanmedian(values) * unit_s < _UNIX_RANGE_S[1]
        return TimeColumn(values * unit_s, clock=Clock.UNIX if is_unix else Clock.RELATIVE)
    median = np.nanmedian(values)
    for ticks_per_second in (1, 1e3, 1e6, 1e9):
        if _UNIX_RANGE_S[0] <= median / ticks_per_second < _UNIX_RANGE_S[1]:
            return TimeColumn(values / ticks_per_second, clock=Clock.UNIX)
    if abs(median) >= _UNIX_RANGE_S[1]:
        raise InputError(f"the time {median:.0f} is neither Unix time nor YYYYMMDDhhmmss")
    steps = _compute_steps(np.unique(values))
    if len(steps) and np.median(steps) < _MIN_NUMERIC_STEP:
        raise InputError(
            "the times look like a spreadsheet's day numbers, or have thousands separators; "
            "save them as dates or as plain seconds"
        )
    times_s = _parse_compact_clocks(values, is_padded=any(re.match(r"0\d{5}", text) for text in texts))
    return TimeColumn(values, has_assumed_unit=True) if times_s is None else TimeColumn(times_s)


def _parse_number(text: str) -> float:
    match = None if _BASIC_ISO.match(text) else _NUMBER.match(text)
    return float(match[0].replace(",", ".")) if match else math.nan


def _classify_clock(time_text: str, date_text: str, is_utc: bool) -> Clock:
    """A time without a zone may be local, and only a date that starts with its year cannot swap day and month."""
    if not (is_utc or (":" in time_text and _TIME_ZONE.search(time_text.strip()))):
        return Clock.RELATIVE
    return Clock.UNIX if _ISO_DATE.search(f"{date_text} {time_text}") else Clock.UTC_TIME_OF_DAY


def parse_times(
    texts: Sequence[str], dates: Sequence[str], lines: Sequence[int], unit_s: float | None = None, is_utc: bool = False
) -> TimeColumn:
    """Parse `texts`, with `dates` from a separate column or empty, and `lines` for error messages.

    `unit_s` is the unit of bare numbers, if the column's heading states one. `is_utc` is set if it states that.
    """
    texts = [unicodedata.normalize("NFKC", text[:MAX_TIME_LENGTH]) for text in texts]
    values = np.array([_parse_number(text) for text in texts])
    if 2 * np.isfinite(values).sum() > len(texts) - texts.count(""):
        return _parse_numbers(values, texts, unit_s)
    times_s = _parse_timestamps(texts, dates, lines)
    valid_indices = np.flatnonzero(np.isfinite(times_s)).tolist()
    clocks = (_classify_clock(texts[index], dates[index], is_utc) for index in valid_indices)
    return TimeColumn(times_s, clock=next(clocks, Clock.RELATIVE))
