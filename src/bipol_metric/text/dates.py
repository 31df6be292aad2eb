"""Read a column of dates as people and spreadsheets write them."""

import re
from collections.abc import Collection
from datetime import datetime

_MONTHS = (
    "january february march april may june july august september october november december",
    "januari februari mars april maj juni juli augusti september oktober november december",
)
_MONTH_NUMBERS = {
    spelling: number
    for names in _MONTHS
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_YEAR, _MONTH, _DAY = r"(?P<year>[12]\d{3})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_NAME, _QUARTER, _GAP = r"(?P<name>[a-z]{3,9})\.?", r"q(?P<quarter>[1-4])", r"[-/., ]+"
_CLOCK = r"(?:[t ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?[\d.:+z-]*)?"
_LAYOUTS = [
    re.compile(_GAP.join(parts) + _CLOCK, re.ASCII)
    for parts in (
        *([_YEAR], [_YEAR, _MONTH], [_YEAR, _MONTH, _DAY], [_MONTH, _YEAR]),
        *([_DAY, _MONTH, _YEAR], [_MONTH, _DAY, _YEAR]),
        *([_NAME], [_NAME, _YEAR], [_YEAR, _NAME], [_DAY, _NAME, _YEAR], [_NAME, _DAY, _YEAR]),
        *([_QUARTER, _YEAR], [f"{_YEAR}[- ]?{_QUARTER}"]),
    )
]


def as_dates(values: Collection[str]) -> dict[str, datetime]:
    """Empty unless one layout fits all that are not blank. 1/2/2020 is read day first if it can be.

    >>> [date.month for date in as_dates(["1/2/2020", "3/31/2020", ""]).values()]
    [1, 3]
    >>> as_dates(["May", "news"])
    {}
    """
    for layout in _LAYOUTS:
        try:
            return {value: _date(layout, value) for value in values if value}
        except (ValueError, KeyError):
            continue
    return {}


def _date(layout: re.Pattern[str], value: str) -> datetime:
    if not (found := layout.fullmatch(value.lower())):
        raise ValueError(value)
    parts = {name: text for name, text in found.groupdict().items() if text}
    numbers = {"year": 2000, "month": 1, "day": 1}
    if "name" in parts:
        numbers["month"] = _MONTH_NUMBERS[parts.pop("name")]
    if "quarter" in parts:
        numbers["month"] = 3 * int(parts.pop("quarter")) - 2
    return datetime(**numbers | {name: int(text) for name, text in parts.items()})  # type: ignore[arg-type]
