"""A table of named columns, whatever it was read from."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from micrograd_net.errors import InputError, nearest, quoted, spelling

Indices = NDArray[np.intp]

FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Column:
    """Each distinct cell is kept once, so it is also interpreted only once."""

    name: str
    distinct: list[str] | NDArray[np.float64]  # text, or numbers that came from Python
    index: NDArray[Any]  # which of them stands in each row

    def texts(self) -> list[str]:
        if isinstance(self.distinct, list):
            return self.distinct
        return ["" if x != x else repr(x).removesuffix(".0") for x in self.distinct.tolist()]

    def cells(self) -> list[str]:
        texts = self.texts()
        return [texts[i] for i in self.index.tolist()]


@dataclass
class Table:
    source: str  # for messages
    columns: list[Column]
    lines: Indices  # each row's line in the file, or its number
    has_header: bool = True
    separator: str = ""  # empty unless it came from a file
    notes: list[str] = field(default_factory=list)  # what the reader decided or skipped
    long_lines: set[int] = field(default_factory=set)  # where cells beyond the last were cut

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> Column | None:
        exact = [column for column in self.columns if column.name == name]
        alike = exact or [
            column for column in self.columns if spelling(column.name) == spelling(name)
        ]
        return alike[0] if alike else None

    def column(self, wanted: str | int) -> Column:
        """By name, in any letter case, or by position from 1."""
        if found := self.find(str(wanted)):  # pandas names columns by number
            return found
        if re.fullmatch(r"\d{1,9}", str(wanted)) and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        names = [column.name for column in self.columns]
        raise InputError(
            f"{self.source}: there is no column {quoted(wanted)}.{nearest(str(wanted), names)} "
            f"Give a position from 1 to {len(names)}, or a name: {listed(names)}."
        )

    def row_name(self, row: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def cell_error(self, column: Column, which: int, complaint: str) -> InputError:
        """An error that points at the first cell holding the column's `which`-th distinct text."""
        row = self.row_name(int(np.argmax(column.index == which)))
        text = quoted(column.texts()[which])
        return InputError(f"{self.source}: {row}, column {quoted(column.name)}: {text} {complaint}")


def listed(names: Sequence[object], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(str(name)[:40] for name in names[:most]) + more


def unique_names(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column {position}"
        taken[name if name not in taken else f"{name} ({position})"] = None
    return list(taken)


def table_from_python(data: Any, targets: Any = None) -> Table:
    """From a DataFrame, a dict of columns, or rows in a list or an array."""
    named = hasattr(data, "items")
    if isinstance(data, Mapping) and data and not any(map(np.ndim, data.values())):
        data = [data]  # one row
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        data, named = {key: [row.get(key) for row in data] for key in data[0]}, True
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if named:
        pairs = [(str(name), values) for name, values in data.items()]
    else:
        rows = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
        if rows.ndim not in (1, 2) or not rows.size or np.ndim(rows.flat[0]):
            raise InputError("the data must be rows that all have the same length.")
        pairs = [("", values) for values in rows.reshape(len(rows), -1).T]
    if targets is not None:
        pairs.append((str(getattr(targets, "name", None) or "target"), targets))
    names = unique_names(name for name, _ in pairs)
    columns = [_column(name, values) for name, (_, values) in zip(names, pairs, strict=True)]
    lengths = {len(column.index) for column in columns}
    if len(lengths) != 1 or 0 in lengths:
        raise InputError(f"every column, and the target, needs the same number of rows: {lengths}.")
    table = Table("the data", columns, np.arange(1, lengths.pop() + 1), has_header=named)
    if targets is not None:
        _drop_copies_of_the_target(table, pairs[-1][0])
    return table


def _drop_copies_of_the_target(table: Table, name: str) -> None:
    """As in `train(frame, frame.y)`. In a short truth table, an input may equal it by design."""
    *inputs, target = table.columns
    copies = [
        column.name
        for column in inputs
        if (column.name == name or len(table) >= 20)
        and np.array_equal(column.index, target.index)
        and column.texts() == target.texts()
    ]
    if 0 < len(copies) < len(inputs):
        table.notes.append(f"Ignored (the same as the target): {listed(copies)}.")
        target = replace(target, name=name) if name in copies else target
        table.columns = [*(column for column in inputs if column.name not in copies), target]


def _column(name: str, values: Any) -> Column:
    array = np.asarray(values) if hasattr(values, "dtype") else np.array(values, dtype=object)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim != 1:
        raise InputError(f"{quoted(name)} must have one value in each row; give classes as labels.")
    is_numbers = array.dtype.kind in "fiu" or all(type(x) in (int, float) for x in array.tolist())
    if is_numbers and array.dtype.kind != "M":
        distinct, index = np.unique(array.astype(float), return_inverse=True)
        return Column(name, distinct, index.astype(np.min_scalar_type(len(distinct))))
    codes: dict[str, int] = {}
    texts = ("" if value is None else str(value).strip() for value in array)
    index = np.array([codes.setdefault(text, len(codes)) for text in texts], dtype=np.intp)
    return Column(name, list(codes), index)


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """For a spreadsheet: text never starts a formula, and the mark in front announces UTF-8."""

    def safe(cell: object) -> object:
        is_risky = isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS)
        return f"'{cell}" if is_risky else cell

    file = io.StringIO()
    csv.writer(file).writerows([safe(cell) for cell in row] for row in rows)
    text = file.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
