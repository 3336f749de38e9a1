"""Turns a table into training and test samples, and writes down every decision."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from micrograd_net.data.coding import Coding, Feature, Label, Target
from micrograd_net.data.dates import holds_dates
from micrograd_net.data.table import Column, Indices, Table, listed
from micrograd_net.data.values import Values
from micrograd_net.errors import InputError, quoted
from micrograd_net.network.matrices import Array
from micrograd_net.wording import counted

MOST_WHOLE_NUMBER_CLASSES = 20
MAX_CLASSES = 200
MAX_INPUT_CELLS = 60_000_000

_MOST_LABELS = 100  # of an input column
_ID_NAME = re.compile(
    r"(.*[ _])?(id|index|row|rowid|no\.?|#)|unnamed.*|column 1|student.?number|matrikel.*",
    re.IGNORECASE,
)

# Given the target's name, its classes if any, and its values in the training rows.
TargetCoder = Callable[[str, tuple[Label, ...], Any], Target]


@dataclass(frozen=True)
class Samples:
    inputs: Array
    targets: Array
    truth: Any  # in the target's own units, or as positions among its labels
    naive: Any  # the baseline's guess at it
    start: Any = 0.0  # in a series, the value that the predicted change is added to
    times: Array | None = None

    def __len__(self) -> int:
        return len(self.inputs)

    def thinned(self, most: int) -> slice:
        """At most so many rows, evenly spaced."""
        return slice(None, None, math.ceil(len(self) / most))


@dataclass(frozen=True)
class Dataset:
    source: str
    coding: Coding
    train: Samples
    test: Samples | None
    used: int
    dropped: int
    baseline: str  # in words
    notes: list[str]
    has_dates: bool = False

    @property
    def judged(self) -> tuple[Samples, str]:
        """The rows that a network is judged on, and what to call them."""
        return (self.test, "test") if self.test else (self.train, "training")

    @property
    def name(self) -> str:
        """For titles, where a folder would only give away how the author's disk is laid out."""
        return PurePath(self.source).name


@dataclass(frozen=True)
class Choices:
    """What a user may say about a table. None leaves it to the table."""

    target: str | int | None = None
    task: str | None = None
    test_fraction: float | None = None
    split: str = "random"
    scaling: str = "auto"
    ignore: Sequence[str | int] = ()
    labels: Sequence[str | int] = ()
    numbers: Sequence[str | int] = ()
    seed: int = 0


def target_column(table: Table, choices: Choices) -> Column:
    """By default, the last that is neither empty nor ignored."""
    ignored = {table.column(name).name for name in choices.ignore}
    filled = (c for c in reversed(table.columns) if any(c.texts()) and c.name not in ignored)
    named = choices.target is not None and table.column(choices.target)
    column = named or next(filled, table.columns[-1])
    if column.name in ignored:
        raise InputError(f"{table.source}: the target {quoted(column.name)} cannot be ignored.")
    return column


def prepare(values: Values, choices: Choices, code_target: TargetCoder) -> Dataset:
    table = values.table
    column = target_column(table, choices)
    as_labels = {table.column(name).name for name in choices.labels}
    labels, truth, missing = _read_target(values, column, choices.task, column.name in as_labels)
    features = _input_columns(values, column, choices, as_labels, is_classification=bool(labels))

    gaps = {column.name: missing}
    for source, is_numeric in features:
        if not is_numeric:
            gaps[source.name] = values.labels(source)[1] < 0
        elif (unknown := np.isnan(values.distinct_numbers(source))).any():
            gaps[source.name] = unknown[source.index]
    rows = kept_rows(table, gaps)
    if labels:
        present, truth[rows] = np.unique(truth[rows], return_inverse=True)
        labels = tuple(labels[i] for i in present)
        if len(labels) < 2:
            raise InputError(
                f"{table.source}: every row has the same {quoted(column.name)}, "
                "so there is nothing to learn. Choose another with --target."
            )
    train, test = _split(rows, truth if labels else None, choices, table.notes)

    fitted = _fitted(values, features, train, choices.scaling)
    coding = Coding(
        tuple(c.name for c in table.columns), fitted, code_target(column.name, labels, truth[train])
    )
    if len(rows) * len(coding.input_names) > MAX_INPUT_CELLS:
        raise InputError(f"{table.source}: rows × inputs passes the limit of {MAX_INPUT_CELLS:,}.")
    naive = np.bincount(truth[train]).argmax() if labels else truth[train].mean()

    def samples(chosen: Indices) -> Samples:
        inputs = coding.inputs(values, [source for source, _ in features], chosen)
        return Samples(inputs, coding.target.coded(truth[chosen]), truth[chosen], naive)

    baseline = f"always {quoted(labels[naive])}" if labels else "always the training mean"
    held_out = samples(test) if len(test) else None
    return Dataset(
        table.source,
        coding,
        samples(train),
        held_out,
        len(rows),
        len(table) - len(rows),
        baseline,
        table.notes,
    )


def kept_rows(table: Table, gaps: dict[str, Any]) -> Indices:
    """The rows in which nothing that is needed is missing."""
    dropped = np.logical_or.reduce(list(gaps.values()))
    where = listed([f"{name} ({gap.sum():,})" for name, gap in gaps.items() if gap.any()])
    if (~dropped).sum() < 2:
        advice = f" Values are missing in {where}; --ignore leaves a column out." if where else ""
        raise InputError(f"{table.source}: fewer than 2 rows can be used.{advice}")
    if dropped.any():
        lines = f"{'line' if table.separator else 'row'} {listed(table.lines[dropped].tolist())}"
        table.notes.append(
            f"Dropped {counted(dropped.sum(), 'row')} for missing values in {where}: {lines}."
        )
    return np.flatnonzero(~dropped)


def test_size(rows: int, fraction: float | None, notes: list[str], fewest: int = 20) -> int:
    if fraction is None and rows < fewest:
        notes.append("There are too few rows to hold any out for a test.")
        return 0
    fraction = 0.2 if fraction is None else fraction
    return min(max(round(rows * fraction), 1), rows - 1) if fraction else 0


def spread(numbers: Array) -> tuple[float, float]:
    """The mean and the standard deviation, which is taken as 1 if all the numbers are equal."""
    if numbers.min() == numbers.max():
        return float(numbers[0]), 1.0
    size = np.abs(numbers).max()  # dividing by it first keeps the squares from overflowing
    return float((numbers / size).mean() * size), float((numbers / size).std() * size)


def _read_target(
    values: Values, column: Column, task: str | None, as_labels: bool
) -> tuple[tuple[Label, ...], Any, Any]:
    """Its classes if it has any, its value in each row, and where it is missing."""
    table, name = values.table, quoted(column.name)
    if holds_dates(column):
        raise InputError(
            f"{table.source}: the target {name} holds dates. Choose another with --target."
        )
    if task == "regression" and not values.holds_numbers(column):
        raise InputError(
            f"{table.source}: the target {name} holds text; a regression needs numbers."
        )
    is_codes = any(re.fullmatch(r"0\d+", cell) for cell in column.texts()[:MAX_CLASSES])
    labels: tuple[Label, ...]
    if task == "regression" or (values.holds_numbers(column) and not as_labels and not is_codes):
        numbers = values.numbers(column)
        classes = np.unique(numbers[~np.isnan(numbers)])
        is_few = len(classes) <= MOST_WHOLE_NUMBER_CLASSES and bool((classes % 1 == 0).all())
        if task == "regression" or not (task or is_few):
            table.notes.append(f"Regression: the target {name} is a number.")
            return (), numbers, np.isnan(numbers)
        labels = tuple(int(c) if c % 1 == 0 else c for c in classes.tolist())
        truth, missing = np.searchsorted(classes, numbers), np.isnan(numbers)
        advice = (
            "" if task or len(labels) == 2 else " To treat it as a number, add --task regression."
        )
    else:
        found, truth = values.labels(column)
        labels, missing, advice = tuple(found), truth < 0, ""
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"{table.source}: the target {name} has {len(labels):,} classes; the limit is "
            f"{MAX_CLASSES}. Is it the right column? Choose with --target."
        )
    table.notes.append(
        f"Classification: the target {name} has the classes {listed(labels, 10)}.{advice}"
    )
    return labels, truth, missing


def _input_columns(
    values: Values, target: Column, choices: Choices, as_labels: set[str], is_classification: bool
) -> list[tuple[Column, bool]]:
    """The columns to learn from, each with whether it holds numbers."""
    table = values.table
    unwanted = {table.column(name).name for name in choices.ignore}
    as_numbers = {table.column(name).name for name in choices.numbers}
    chosen, ignored = [], dict[str, list[str]]()
    for column in (column for column in table.columns if column is not target):
        if column.name in as_numbers:
            chosen.append((column, True))
            continue
        reason = "as asked" if column.name in unwanted else "dates" if holds_dates(column) else ""
        is_numeric = not reason and column.name not in as_labels and values.holds_numbers(column)
        if is_numeric:
            reason = _why_not_numbers(values, column, is_classification)
        elif not reason and column.name not in as_labels:
            count = len(values.labels(column)[0])
            is_many = count > _MOST_LABELS or count > max(len(table) / 2, 10)
            reason = "too many different texts" if is_many else "always the same" * (count == 1)
        if reason:
            ignored.setdefault(reason, []).append(column.name)
        else:
            chosen.append((column, is_numeric))
    table.notes += [f"Ignored ({reason}): {listed(names)}." for reason, names in ignored.items()]
    if "row numbers" in ignored:
        table.notes.append("If such a column is a measurement, keep it with --numbers COLUMN.")
    if not chosen:
        advice = " For a time series, add --window 5." if "dates" in ignored or not ignored else ""
        raise InputError(
            f"{table.source}: no column is left to predict {quoted(target.name)} from.{advice}"
        )
    table.notes.append(f"Inputs: {listed([column.name for column, _ in chosen], 12)}.")
    if "dates" in ignored and not is_classification:
        table.notes.append("To predict tomorrow from the days before, add --window N.")
    return chosen


def _why_not_numbers(values: Values, column: Column, is_classification: bool) -> str:
    numbers, table = values.distinct_numbers(column), values.table
    if np.isnan(numbers).all():
        return "empty"
    if len(numbers) < max(len(table), 5) or len(table.columns) < 3 or (numbers % 1).any():
        return ""
    # In a file sorted by class, a row number would give the answer away.
    counts_rows = numbers.min() in (0, 1) and np.ptp(numbers) == len(table) - 1
    is_named = table.has_header and bool(_ID_NAME.fullmatch(column.name))
    return (
        "row numbers"
        if is_named or (counts_rows and is_classification and len(table) >= 20)
        else ""
    )


def _split(
    rows: Indices, classes: Indices | None, choices: Choices, notes: list[str]
) -> tuple[Indices, Indices]:
    size = test_size(len(rows), choices.test_fraction, notes)
    if not size:
        return rows, rows[:0]
    if choices.split == "ordered":
        notes.append(f"The last {counted(size, 'row')} are held out for the test.")
        return rows[:-size], rows[-size:]
    shuffled = np.random.default_rng(choices.seed).permutation(rows)
    if classes is not None:
        # Rank each row by how far through its own class it comes. A class's last row always trains.
        progress = np.empty(len(rows))
        for label in np.unique(classes[rows]):
            members = np.flatnonzero(classes[shuffled] == label)
            progress[members] = (np.arange(len(members)) + 0.5) / len(members)
            progress[members[-1]] = 1
        shuffled = shuffled[np.argsort(progress, kind="stable")]
    how = "at random" if classes is None else "at random, each class in proportion"
    notes.append(f"Held out for the test: {counted(size, 'row')}, {how}.")
    return np.sort(shuffled[size:]), np.sort(shuffled[:size])


def _fitted(
    values: Values, columns: list[tuple[Column, bool]], train: Indices, scaling: str
) -> tuple[Feature, ...]:
    """Scaling and labels come from the training rows alone."""
    notes, numeric = values.table.notes, [column for column, is_numeric in columns if is_numeric]
    seen = [
        values.distinct_numbers(c)[np.bincount(c.index[train], minlength=len(c.distinct)) > 0]
        for c in numeric
    ]
    lows, highs = np.array([n.min() for n in seen]), np.array([n.max() for n in seen])
    if scaling == "auto":
        # Standardising pixels one by one would blow up those that are nearly always dark.
        is_image = (
            len(numeric) >= 32
            and np.median(highs) >= 0.9 * highs.max()
            and np.median(lows) == lows.min()
        )
        scaling = "range" if is_image else "standard"
    shared = 0.0, 1.0
    if numeric and scaling == "range":
        low, high = float(lows.min()), float(highs.max())
        shared = low, high - low or 1
        notes.append(f"The numeric inputs share one scale: {low:g} is 0 and {high:g} is 1.")
    elif numeric and scaling == "standard":
        notes.append("Each numeric input is scaled to mean 0 and deviation 1 on the training rows.")
    elif numeric:
        notes.append("The inputs are not scaled.")

    def fit(column: Column, is_numeric: bool) -> Feature:
        if not is_numeric:
            labels, codes = values.labels(column)
            return Feature(column.name, labels=tuple(labels[i] for i in np.unique(codes[train])))
        return Feature(
            column.name,
            *(spread(values.numbers(column)[train]) if scaling == "standard" else shared),
        )

    features = tuple(fit(*column) for column in columns)
    if coded := [
        f"{feature.name} ({len(feature.labels)})" for feature in features if feature.labels
    ]:
        notes.append(f"One-hot coded: {listed(coded)}.")
    return features
