"""A column of dates, however they are spelled. Day and month are never guessed."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from exemplar.errors import UnstatedError

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
NUMERIC = re.compile(r"(\d{1,4})[-/.,년年 ]+(\d{1,2})[-/.,월月 ]+(\d{1,4})[.일日]?(?:[T ,]+\d{1,2}:\d\d.*)?")
EXCEL_EPOCH = datetime.date(1899, 12, 30)


def read_dates(cells: Iterable[str], order: str = "", column: Iterable[str] = ()) -> dict[str, str | None]:
    """Each distinct cell's ISO date, or None where it is no whole date. Their `column` may show the order."""
    readings = {cell: _readings(cell) for cell in dict.fromkeys(cells)}
    open_ones = [_readings(cell) for cell in (*readings, *column) if depends_on_order(cell)]
    possible = [each for each in ORDERS if all(each in found for found in open_ones)]
    if order.casefold() in possible:
        possible = [order.casefold()]
    dates: dict[str, str | None] = {}
    for cell, found in readings.items():
        fitting = {name: day for name, day in found.items() if name in possible or not name} or found
        if len(set(fitting.values())) > 1:
            choices = " or ".join(f"{day.day} {day:%B %Y}" for day in dict.fromkeys(fitting.values()))
            cause = f"the date '{cell}' could be {choices}, and nothing in its column settles it"
            if not possible:
                cause += "; the column mixes both orders, so write its dates as 2021-03-31"
            raise UnstatedError(cause, place=cell, column="date_order" if possible else "", choices=list(fitting))
        dates[cell] = next(iter(fitting.values())).isoformat() if fitting else None
    return dates


def depends_on_order(cell: str) -> bool:
    return bool(found := _readings(cell)) and "" not in found


@lru_cache(maxsize=20_000)  # fifty years of days; a long table repeats them
def _readings(cell: str) -> dict[str, datetime.date]:
    """The date under each order that allows it; under "" where order does not arise."""
    text = unicodedata.normalize("NFKC", cell)
    if numbers := NUMERIC.fullmatch(text):
        parts = numbers.groups()
        if len(parts[0]) == 4:
            return {"": day} if (day := _date(*parts)) else {}
        days = {name: _date(*(parts[order.index(key)] for key in "ymd")) for name, order in ORDERS.items()}
        return {name: day for name, day in days.items() if day}
    if re.fullmatch(r"[2-5]\d{4}(\.\d+)?", text):
        return {"": EXCEL_EPOCH + datetime.timedelta(days=int(float(text)))}
    if not re.search(r"[^\W\d_]{3}|^\d{8}$", text):
        return {}
    from dateutil import parser

    try:
        # Two unlike defaults reveal a missing day, month or year.
        first, second = (
            parser.parse(
                text, default=datetime.datetime(2000 + n, n, n), ignoretz=True, dayfirst=not text[:4].isdigit()
            )
            for n in (1, 2)
        )
    except (ValueError, OverflowError):
        return {}
    return {"": first.date()} if first.date() == second.date() else {}


def _date(year: str, month: str, day: str) -> datetime.date | None:
    if len(year) not in (2, 4):
        return None
    full = int(year)
    if len(year) == 2:  # a production date lies in the past
        full += 2000 if 2000 + full <= datetime.date.today().year else 1900
    try:
        return datetime.date(full, int(month), int(day))
    except ValueError:
        return None
