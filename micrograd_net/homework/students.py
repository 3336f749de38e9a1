"""Students' ids: read from a roster, matched in an answers file, and made safe for file names."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from micrograd_net.data.reader import read_table
from micrograd_net.data.table import Column, Table, table_from_python
from micrograd_net.errors import InputError, at, quoted
from micrograd_net.network import validation

MAX_STUDENTS = 5_000

# Headers of a column of ids, the likeliest first.
ID_HEADERS = (
    *("student", "students", "student id", "student number", "student no", "student name", "id"),
    *("id number", "candidate", "username", "login", "name", "names", "full name", "email"),
    *("matrikelnummer", "nom", "nombre", "学号", "姓名"),
)
_OTHER_HEADERS = ("first name", "last name", "surname", "email address", "number", "group")
_PLAIN_NAME = re.compile(r"[^\W_](?:[\w@ .-]{0,48}\w)?")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\b", re.IGNORECASE)  # by Windows


def read_roster(
    roster: str | PathLike[str] | Iterable[object],
    header: bool | None = None,
    ids_in: str | None = None,
) -> tuple[list[str], list[str]]:
    """The ids, and notes on how they were read."""
    if isinstance(roster, str | PathLike):
        expected = [*ID_HEADERS, *_OTHER_HEADERS, *filter(None, [ids_in])]
        table = read_table(Path(roster), header, expected, of_people=True)
    else:
        table = table_from_python({"student": [str(student) for student in roster]})
    column = table.column(ids_in) if ids_in else table.find("student") or table.columns[0]
    advice = " Choose another column with --id-column." * (len(table.columns) > 1)
    if len(table) > MAX_STUDENTS:
        raise InputError(f"{table.source}: has {len(table):,} rows; the limit is {MAX_STUDENTS:,}.")
    rows: dict[str, int] = {}
    for row, cell in enumerate(column.cells()):
        with at(f"{table.source}: {table.row_name(row)}"):
            student = validation.text(cell)
            if not student:
                raise InputError(f"the column {quoted(column.name)} is empty here.{advice}")
            if student in rows:
                first = table.row_name(rows[student])
                raise InputError(
                    f"{quoted(student)} is also on {first}. Each needs their own id.{advice}"
                )
        rows[student] = row
    if len(table.columns) > 1 and table.has_header:
        table.notes.append(
            f"Students go by the column {quoted(column.name)}.{advice * (not ids_in)}"
        )
    if not table.has_header:
        table.notes[-1] = f"There is no header, so the first student is {quoted(next(iter(rows)))}."
    return list(rows), table.notes


def id_column(table: Table, chosen: str | None) -> Column | None:
    if chosen:
        return table.column(chosen)
    return next(filter(None, map(table.find, ID_HEADERS)), None)


class Register:
    """Finds a student although a spreadsheet has made 007 into 7, if only one can be meant."""

    def __init__(self, students: Sequence[str]) -> None:
        counts = Counter(map(_loosely, students))
        self._exact = set(students)
        self._loose = {_loosely(s): s for s in students if counts[_loosely(s)] == 1}

    def find(self, typed: str) -> str | None:
        return typed if typed in self._exact else self._loose.get(_loosely(typed))


def _loosely(student: str) -> str:
    digits = re.fullmatch(r"'?0*(\d+)(?:[.,]0+)?", student)
    return digits[1] if digits else student.casefold()


def file_names(students: Sequence[str]) -> dict[str, str]:
    """The id itself if it is harmless. Otherwise its letters and a fingerprint."""
    counts = Counter(student.casefold() for student in students)

    def name(student: str) -> str:
        if is_plain_name(student) and counts[student.casefold()] == 1:
            return student
        letters = "_".join(re.findall(r"[^\W_]+", student))[:30] or "student"
        return f"{letters}_{hashlib.sha256(student.encode()).hexdigest()[:8]}"

    return {student: name(student) for student in students}


def is_plain_name(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not _RESERVED.match(name)
