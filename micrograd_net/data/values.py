"""Reads a table's columns as numbers or as labels, and refuses to guess."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from micrograd_net.data.numbers import Readings, is_missing, missing_labels, readings
from micrograd_net.data.table import Column, Indices, Table, listed
from micrograd_net.errors import InputError, quoted
from micrograd_net.network.matrices import Array

_MOSTLY = 0.7  # of a column's cells being numbers makes the rest typing errors, not labels
_PLAIN = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]+(?:e-?[0-9]{1,2})?)?")
_WITH_UNIT = re.compile(r"[-+−]?[\d.,]*\d( ?[a-zA-Z°µ][a-zA-Z/²³]{0,7})")


class Values:
    """`decimal` is "." or ",", or None to go by the cells that can be read in only one way."""

    def __init__(self, table: Table, decimal: str | None = None) -> None:
        if decimal not in (None, ".", ","):
            raise InputError("decimal: expected '.' or ','.")
        self.table, self.decimal = table, decimal
        self._numbers: dict[str, Array] = {}

    def holds_numbers(self, column: Column) -> bool:
        if not isinstance(column.distinct, list) or self._plain(column) is not None:
            return True
        counted = zip(_without_unit(column.distinct), np.bincount(column.index), strict=True)
        present = [(cell, int(n)) for cell, n in counted if not is_missing(cell)]
        numeric = sum(n for cell, n in present if readings(cell) != (None, None))
        return numeric >= _MOSTLY * sum(n for _, n in present)

    def numbers(self, column: Column) -> Array:
        """Each row's number, or NaN where it is missing."""
        return self.distinct_numbers(column).take(column.index)

    def distinct_numbers(self, column: Column) -> Array:
        if not isinstance(column.distinct, list):
            if np.isinf(column.distinct).any():
                raise self.table.cell_error(
                    column, int(np.isinf(column.distinct).argmax()), "is not finite."
                )
            return column.distinct
        if self._plain(column) is None:
            self._numbers[column.name] = self._written(column, _without_unit(column.distinct))
        return self._numbers[column.name]

    def _plain(self, column: Column) -> Array | None:
        """The quick way, for a column that needs no interpreting."""
        if column.name not in self._numbers:
            cells = column.texts()
            if not all(map(_PLAIN.fullmatch, cells)):
                return None
            if "." in "".join(cells) and (self.decimal == "," or self._may_use_commas):
                return None
            self._numbers[column.name] = np.array(cells, dtype=float)
        return self._numbers[column.name]

    def _written(self, column: Column, cells: list[str]) -> Array:
        read = {i: readings(cell) for i, cell in enumerate(cells) if not is_missing(cell)}
        mark = self.decimal or _mark_shown_by(list(read.values())) or self.tables_mark
        numbers = np.full(len(cells), np.nan)
        for i, reading in read.items():
            if reading == (None, None):
                advice = f"Correct it, or add --ignore or --labels {quoted(column.name)}."
                raise self.table.cell_error(column, i, f"is not a number. {advice}")
            if (
                not mark
                and reading.is_ambiguous
                and ("," in cells[i] or self.table.separator == ";")
            ):
                raise self.table.cell_error(
                    column,
                    i,
                    f"may mean {reading.point:g} or {reading.comma:g}. "
                    "Add --decimal . or --decimal ,",
                )
            value = reading.comma if mark == "," else reading.point
            if value is None:
                raise self.table.cell_error(
                    column, i, f"does not use the decimal mark {quoted(mark or '.')}."
                )
            numbers[i] = value
        return numbers

    @cached_property
    def _may_use_commas(self) -> bool:
        texts = ("\n".join(c.distinct) for c in self.table.columns if isinstance(c.distinct, list))
        return self.table.separator == ";" or any(re.search(r"\d,\d", text) for text in texts)

    @cached_property
    def tables_mark(self) -> str | None:
        if not self._may_use_commas:
            return None
        return _mark_shown_by(
            [readings(cell) for c in self.table.columns for cell in c.texts()[:2000]]
        )

    def labels(self, column: Column) -> tuple[list[str], Indices]:
        """The sorted labels, and each row's position among them, or −1 where it is missing."""
        cells = column.texts()
        missing, counts = missing_labels(cells), Counter[str]()
        for cell, times in zip(cells, np.bincount(column.index).tolist(), strict=True):
            counts[cell] += times
        spelt: dict[str, str] = {}
        for cell, _ in counts.most_common():
            if cell not in missing:
                spelt.setdefault(label_key(cell), cell)
        if merged := [c for c in counts if c not in missing and spelt[label_key(c)] != c]:
            note = f"In {quoted(column.name)}, counted as a commoner spelling: {listed(merged)}."
            self.table.notes += [note] * (note not in self.table.notes)
        position = {key: i for i, key in enumerate(sorted(spelt))}
        codes = np.array([-1 if cell in missing else position[label_key(cell)] for cell in cells])
        return [spelt[key] for key in position], codes[column.index]


def label_key(label: str) -> str:
    """`Male` and `male` are one label, but the letters `A` and `a` are two."""
    label = unicodedata.normalize("NFKC", label)
    return " ".join(label.casefold().removesuffix(".").split()) if len(label) > 1 else label


def _without_unit(cells: list[str]) -> list[str]:
    """`36.7 mm` is a number if most cells end alike. `1A` and `2A` are labels."""
    units = Counter(found[1] for cell in cells[:200] if (found := _WITH_UNIT.fullmatch(cell)))
    for unit, count in units.most_common(1):
        if count > len(cells[:200]) / 2 and (unit.startswith(" ") or count > 10):
            return [cell.removesuffix(unit.strip()).strip() for cell in cells]
    return cells


def _mark_shown_by(cells: Sequence[Readings]) -> str | None:
    only_point = sum(cell.comma is None and cell.point is not None for cell in cells)
    only_comma = sum(cell.point is None and cell.comma is not None for cell in cells)
    return None if not (only_point or only_comma) else "." if only_point >= only_comma else ","
