"""Collects a table's rows into columns. Cells are held as codes, one for each distinct text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from micrograd_net.data.dates import looks_like_date
from micrograd_net.data.numbers import looks_like_number
from micrograd_net.data.table import FORMULA_STARTS, Column, Table, listed, unique_names
from micrograd_net.errors import InputError, quoted
from micrograd_net.wording import counted

MAX_ROWS = 1_000_000
MAX_CELLS = 60_000_000

_SUMMARY_ROW = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_NOT_A_STUDENT = "Points Possible"  # the second row of a Canvas gradebook

Row = tuple[int, list[str]]  # with its line number


class Grid(NamedTuple):
    codes: NDArray[Any]  # by row and column
    texts: list[str]  # by code
    lines: list[int]  # by row


def tidy(cell: str) -> str:
    """Without padding, or the guards that keep a spreadsheet from reading text as a formula."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    if cell.startswith("'") and cell.lstrip("'").startswith(FORMULA_STARTS):
        return cell[1:]
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell).strip("\ufeff\u200b")


def is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


def most_rows(width: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // width)


def grid_of_pixels(lines: list[str], first: int, separator: str, width: int) -> Grid | None:
    """The quick way, for lines of nothing but small whole numbers, which are their own codes."""
    numbers = [number for number in range(first, len(lines) + 1) if lines[number - 1]]
    body = [lines[number - 1] for number in numbers]
    if len(body) > most_rows(width):
        return None
    try:
        codes = np.loadtxt(body, np.uint16, None, separator, ndmin=2)
    except ValueError:
        return None
    largest = int(codes.max())
    digits = sum(np.count_nonzero(codes >= 10**k) for k in range(1, len(str(largest))))
    # Any character more, such as the zeros of 007, is text that must not be lost.
    if codes.shape[1] != width or sum(map(len, body)) != digits + 2 * codes.size - len(body):
        return None
    return Grid(codes, list(map(str, range(largest + 1))), numbers)


def grid_of_rows(
    table: Table, names: list[str], width: int, rows: Iterator[Row], of_people: bool, cuts: bool
) -> Grid:
    """Notes on `table` what is skipped. A row that is too long is refused, unless it `cuts`."""
    known: defaultdict[str, int] = defaultdict(count().__next__)
    lines: list[int] = []
    skipped: list[int] = []
    named = max((j + 1 for j, name in enumerate(names) if name), default=width)

    def each_row() -> Iterator[list[str]]:
        for line, cells in rows:
            is_comment = cells[0].startswith("# ") and len(cells) < width
            if cells == names or is_comment or (of_people and cells[0] == _NOT_A_STUDENT):
                skipped.append(line)
                continue
            extra = next(filter(str.strip, cells[named:]), "")
            if extra and not cuts:
                raise InputError(
                    f"line {line}: {quoted(extra)} stands beyond the last of "
                    f"{counted(named, 'column')}. "
                    f"Put quotes around any cell that holds {quoted(table.separator)}."
                )
            if extra:
                table.long_lines.add(line)
            lines.append(line)
            if len(lines) > most_rows(width):
                raise InputError(
                    f"has more than {most_rows(width):,} rows, the limit at this width."
                )
            yield cells if len(cells) == width else (cells + [""] * width)[:width]

    codes = np.fromiter(map(known.__getitem__, chain.from_iterable(each_row())), np.int32)
    codes, texts = codes.reshape(-1, width), [tidy(cell) for cell in known]
    while len(lines) > 1 and _is_footer([texts[c] for c in codes[len(lines) - 1]], of_people):
        skipped.append(lines.pop())
    if not lines:
        raise InputError("has a header, but no rows below it.")
    if skipped:
        table.notes.append(
            f"Skipped as notes, totals or repeated headers: line {listed(sorted(skipped))}."
        )
    return Grid(codes[: len(lines)], texts, lines)


def _is_footer(cells: list[str], of_people: bool) -> bool:
    """A row of totals, or a lone sentence such as a source. `J. Smith` can look like one."""
    first, *others = [cell for cell in cells if cell] or [""]
    if others:
        return bool(_SUMMARY_ROW.fullmatch(first)) and all(map(looks_like_number, others))
    is_sentence = len(first.split()) > 1 and bool(re.search(r"[:©.\d]", first))
    return is_sentence and len(cells) > 1 and not is_value(first) and not of_people


def columns_of(grid: Grid, names: list[str]) -> list[Column]:
    """Without those that have neither a name nor a cell."""
    rows, width = grid.codes.shape
    by_column = np.empty((width, rows), grid.codes.dtype)
    for first in range(0, rows, 256):  # a piece at a time, to stay within the processor's cache
        by_column[:, first : first + 256] = grid.codes[first : first + 256].T
    kept, position = [], np.zeros(len(grid.texts), np.int32)
    for name, cells in zip(names + [""] * width, by_column, strict=False):
        used = np.flatnonzero(np.bincount(cells)) if len(grid.texts) < rows else np.unique(cells)
        position[used] = np.arange(len(used))
        distinct = [grid.texts[code] for code in used.tolist()]
        if name or any(distinct):
            index = position.take(cells).astype(np.min_scalar_type(len(used)))
            kept.append(Column(name, distinct, index))
    unique = unique_names(column.name for column in kept)
    return [Column(name, c.distinct, c.index) for name, c in zip(unique, kept, strict=True)]
