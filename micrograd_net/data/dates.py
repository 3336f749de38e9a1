"""Dates in their usual spellings, or as a spreadsheet's serial numbers."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np

from micrograd_net.data.numbers import is_missing, readings
from micrograd_net.data.table import Column, Table
from micrograd_net.errors import one_of
from micrograd_net.network.matrices import Array

DAY_ZERO = datetime(1899, 12, 30)  # of a spreadsheet's serial numbers, which are used throughout

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?![\d.])")
_DATE = re.compile(
    rf"\d{{4}}(?:([-/.])\d\d?\1\d\d?|[-/]\d\d$|年)|{_DAY_AND_MONTH.pattern.replace('2 ?', '3 ?')}"
    rf"|(?:[a-z]+,? )?(?:\d\d?\w{{0,2}}[-/. ]+{_MONTH}|{_MONTH})[-/., ]+\d",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(
    r"(?<![a-z])(date|datum|fecha|day|time|datetime|timestamp)(?![a-z])|日期", re.IGNORECASE
)


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.match(cell.strip()))


def holds_dates(column: Column) -> bool:
    """Most cells are spelt as dates, or the name says so and the numbers agree."""
    is_named = bool(_DATE_NAME.search(column.name))
    if not (is_named or isinstance(column.distinct, list)):
        return False
    cells = [cell for cell in column.texts()[:10] if not is_missing(cell)]
    dated = sum(looks_like_date(c) or (is_named and _from_number(c) is not None) for c in cells)
    return dated > len(cells) / 2


def read_dates(table: Table, column: Column, order: str | None) -> Array:
    """Each row's serial number, or NaN. `order` is "dmy", "mdy", or None to find it out."""
    cells, order = column.texts(), order and one_of("date order", order, ["dmy", "mdy"])
    pairs = {i: m for i, cell in enumerate(cells) if (m := _DAY_AND_MONTH.match(cell))}
    if order is None and any(int(m[1]) > 12 or m[2] == "." for m in pairs.values()):
        order = "dmy"
    if order is None and any(int(m[3]) > 12 for m in pairs.values()):
        order = "mdy"
    if order is None and (unclear := [i for i, m in pairs.items() if int(m[1]) != int(m[3])]):
        raise table.cell_error(
            column, unclear[0], "may have the day or the month first. Add --date-order dmy or mdy."
        )
    serials = np.full(len(cells), np.nan)
    for i, cell in enumerate(cells):
        if is_missing(cell):
            continue
        day_first = order == "dmy" and i in pairs
        if i in pairs and int(pairs[i][3 if day_first else 1]) > 12:
            first = "day" if day_first else "month"
            raise table.cell_error(
                column, i, f"is not a date with the {first} first, as the others are."
            )
        try:
            serials[i] = _from_number(cell) or _serial(_parsed(cell, day_first))
        except (ValueError, OverflowError):
            raise table.cell_error(column, i, "is not a date. Write it as 2024-12-31.") from None
    return serials.take(column.index)


def _from_number(cell: str) -> float | None:
    """20240131, a spreadsheet's 45322, or Unix time."""
    if re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", cell):
        return _serial(datetime(int(cell[:4]), int(cell[4:6]), 1)) + int(cell[6:]) - 1
    number = next((value for value in readings(cell) if value), 0)
    for per_day in (86_400, 86_400_000):
        if 5_000 < number / per_day < 50_000:
            return _serial(datetime(1970, 1, 1)) + number / per_day
    return number if 10_000 < number < 80_000 else None


def _parsed(cell: str, day_first: bool) -> datetime:
    if not looks_like_date(cell):
        raise ValueError
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        from dateutil.parser import parse

        cell = re.sub("[年月]", "-", cell).replace("日", " ")
        return parse(cell, dayfirst=day_first, default=datetime(2000, 1, 1), ignoretz=True)


def _serial(moment: datetime) -> float:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - DAY_ZERO) / timedelta(days=1)


def date_of(serial: float) -> datetime:
    return DAY_ZERO + timedelta(days=serial)
