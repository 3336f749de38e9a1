"""The one table reader: finds the separator, header and rows in a file as people save it."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from micrograd_net.data.grid import (
    MAX_ROWS,
    Row,
    columns_of,
    grid_of_pixels,
    grid_of_rows,
    is_value,
    tidy,
)
from micrograd_net.data.numbers import is_missing, looks_like_number
from micrograd_net.data.table import Table
from micrograd_net.errors import InputError, at, spelling
from micrograd_net.files import read_text
from micrograd_net.wording import counted

MAX_FILE_BYTES = 500_000_000
MAX_COLUMNS = 10_000

_SEPARATORS = "\t;|,"  # where several fit, the first wins: a comma may be a decimal mark
_SAMPLE = 200


def read_table(
    path: Path,
    header: bool | None = None,
    expected: Collection[str] = (),
    *,
    of_people: bool = False,
    keep_long_rows: bool = False,
) -> Table:
    """Cells stay text. A row that holds one of the `expected` names is known to be the header.

    In a table `of_people`, a name is not taken for a header or a footer just because it is a word.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: is a spreadsheet. Save it as CSV first.")
    text = read_text(path, MAX_FILE_BYTES)
    with at(str(path)):
        if "\0" in text:
            raise InputError("is not a text file. Save it as CSV.")
        if text.count("\n") > 2 * MAX_ROWS:
            raise InputError(f"has more than the limit of {MAX_ROWS:,} rows.")
        lines = ["" if line.startswith("```") else line for line in text.split("\n")]
        del text
        known = {spelling(name) for name in expected}
        is_a_list = of_people and spelling(next(filter(str.strip, lines), "")) in known
        separator = "\t" if is_a_list else _separator(lines)
        rows = _rows(lines, separator)
        start = list(islice(rows, _SAMPLE))
        if not start:
            raise InputError("is empty.")
        first, is_known = _first_row(start, known)
        is_header = _heads_ids if of_people else _is_header
        has_header = (is_known or is_header(start[first:])) if header is None else header
        if not has_header and first and separator == "," and _are_split_decimals(start[first:]):
            raise InputError(
                f"line {start[first][0]}: is this one number with a decimal comma, or two columns? "
                "Name both columns in the header, or write decimals with a point."
            )
        table = Table(str(path), [], np.zeros(0, np.intp), has_header, separator)
        if first:
            table.notes.append(f"Skipped {counted(first, 'line')} above the table.")
        if not has_header:
            table.notes.append("There is no header, so the columns go by their positions.")
        names = [tidy(cell) for cell in start[first][1]] if has_header else []
        width = max(len(cells) for _, cells in start[first:])
        if width > MAX_COLUMNS:
            raise InputError(f"has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
        body, grid = start[first + has_header :], None
        if len(start) == _SAMPLE and len(names) in (0, width) and all(names):
            grid = grid_of_pixels(lines, body[0][0], separator, width)
        grid = grid or grid_of_rows(
            table, names, width, chain(body, rows), of_people, keep_long_rows
        )
        table.columns, table.lines = columns_of(grid, names), np.array(grid.lines)
        return table


def _separator(lines: list[str]) -> str:
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        lines[0] = ""
        return declared[1]
    shares = {}
    for separator in _SEPARATORS:
        try:
            widths = [len(cells) for _, cells in islice(_rows(lines, separator), 30)]
        except InputError:
            continue
        several = Counter(width for width in widths if width > 1)
        shares[separator] = max(several.values(), default=0) / max(len(widths), 1)
    best = max(shares.values(), default=0)
    if best > 0.3:
        return next(separator for separator, share in shares.items() if share >= 0.9 * best)
    last = next((line.split() for line in reversed(lines) if line.strip()), [])
    return " " if sum(map(looks_like_number, last)) > 1 else ","


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    """The rows that are not blank."""
    source = (line.strip() if separator == " " else line + "\n" for line in lines)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num == len(lines) > line + 1 and cells[-1].count("\n") > 1:
                raise InputError(f"line {line}: a quotation mark is never closed.")
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {line}: a cell is very long; is a quotation mark unclosed?"
        ) from None


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row[1] if cell.strip()]


def _first_row(start: list[Row], expected: set[str]) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether that row is known to be a header."""
    matches = [sum(spelling(cell) in expected for cell in _filled(row)) for row in start[:30]]
    if max(matches):
        return matches.index(max(matches)), True
    counts = [len(_filled(row)) for row in start]
    usual = sorted(counts)[len(counts) * 3 // 4]
    for i, row in enumerate(start[:30]):
        cells, following = _filled(row), start[i + 1 : i + 2]
        is_comment = cells[0].startswith("#") and len(cells) < usual
        is_outdone = (
            bool(following)
            and counts[i + 1] > len(cells)
            and not any(map(is_value, _filled(following[0])))
        )
        if len(cells) > usual / 2 and not is_comment and not is_outdone:
            return i, False
    return 0, False


def _is_header(rows: list[Row]) -> bool:
    """A header has words where values follow, or words that never come again among labels."""
    first, below = [tidy(cell) for cell in rows[0][1]], [cells for _, cells in rows[1:]]
    if len(first) > 2 and list(filter(None, first)) == [
        str(i) for i in range(len(_filled(rows[0])))
    ]:
        return True  # as pandas numbers its columns
    if not below:
        return not any(map(is_value, first))
    recurs, over_values = [], []
    for j, name in enumerate(first[:50] + first[50:][-1:]):
        j = j if j < 50 else len(first) - 1
        cells = [tidy(row[j]) for row in below if j < len(row) and not is_missing(row[j])]
        if not cells or is_missing(name):
            continue
        if sum(map(is_value, cells[:20])) > len(cells[:20]) / 2:
            over_values.append(name)
        elif len(set(cells)) <= len(cells) / 4 or not over_values:
            recurs.append(name.casefold() in map(str.casefold, cells))
    values = [name for name in over_values if is_value(name)]
    if len(values) < len(over_values):
        # One word among numbers is a typing error, unless they count upward as names would.
        counted_up = sorted(set(values), key=lambda name: (len(name), name))
        return 2 * len(values) <= len(over_values) or values == counted_up
    is_years = all(re.fullmatch(r"(19|20)\d\d", name) for name in first if is_value(name))
    return bool(recurs) and not any(recurs) and is_years


def _heads_ids(rows: list[Row]) -> bool:
    """A word above several ids that all have digits."""
    first, *others = (bool(re.search(r"\d", _filled(row)[0])) for row in rows)
    return not first and len(others) > 2 and all(others)


def _are_split_decimals(rows: list[Row]) -> bool:
    return all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(cells)) for _, cells in rows)
