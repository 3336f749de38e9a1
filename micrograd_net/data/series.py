"""A time series: predict the target's next value from its last few."""

import re

import numpy as np

from micrograd_net.data.coding import Coding, Window
from micrograd_net.data.dataset import (
    MAX_INPUT_CELLS,
    Choices,
    Dataset,
    Samples,
    TargetCoder,
    kept_rows,
    spread,
    target_column,
    test_size,
)
from micrograd_net.data.dates import holds_dates, read_dates
from micrograd_net.data.table import Column, Indices
from micrograd_net.data.values import Values
from micrograd_net.errors import InputError, quoted
from micrograd_net.network.matrices import Array
from micrograd_net.wording import counted

_CLOCK_NAME = re.compile(r"t|time|date|day|week|year|period|step|timestamp", re.IGNORECASE)


def prepare_series(
    values: Values, choices: Choices, code_target: TargetCoder, length: int, date_order: str | None
) -> Dataset:
    table = values.table
    column = target_column(table, choices)
    if choices.target is None and holds_dates(column) and len(table.columns) > 1:
        column = table.columns[-2]
    if choices.task == "classification" or holds_dates(column):
        raise InputError(
            f"{table.source}: --window predicts a number, so it cannot predict "
            f"{quoted(column.name)} as a date or a class."
        )
    table.notes.append(f"Regression: the next {quoted(column.name)} from its last {length}.")
    ignored = [table.column(name) for name in choices.ignore]
    clock = _clock(
        values, [c for c in table.columns if all(c is not other for other in [column, *ignored])]
    )
    rows, times = in_time_order(values, column, clock, date_order)
    series, count = values.numbers(column)[rows], len(rows) - length
    if count < 2:
        raise InputError(
            f"{table.source}: a window of {length} needs {length + 2} rows, "
            f"but there are {len(rows)}."
        )
    if count * length > MAX_INPUT_CELLS:
        raise InputError(f"{table.source}: rows × window passes the limit of {MAX_INPUT_CELLS:,}.")
    if others := len(table.columns) - 1 - bool(clock):
        table.notes.append(
            f"Ignored: the other {counted(others, 'column')}. Choose the series with --target."
        )

    held_out = test_size(count, choices.test_fraction, table.notes, fewest=8)
    if held_out:
        table.notes.append(f"Held out for the test: the latest {counted(held_out, 'value')}.")
    past = series[: len(series) - held_out]
    level, deviation = spread(past)
    change_scale = spread(np.diff(past))[1]
    # A series that wanders, as prices do, says little by its level: keep that input small.
    wanders = deviation > 5 * change_scale
    window = Window(
        length, change_scale, level, deviation * (10 if wanders else 1), clock.name if clock else ""
    )
    table.notes.append(
        "The inputs are the window's changes and its latest value, scaled on the training rows. "
        "The network predicts the next change."
    )

    inputs, latest, following = window.inputs(series[:-1]), series[length - 1 : -1], series[length:]
    target = code_target(column.name, (), (following - latest)[: count - held_out])

    def samples(part: slice) -> Samples:
        coded = target.coded((following - latest)[part])
        return Samples(
            inputs[part], coded, following[part], latest[part], latest[part], times[length:][part]
        )

    return Dataset(
        table.source,
        Coding(tuple(c.name for c in table.columns), (), target, window),
        samples(slice(count - held_out)),
        samples(slice(count - held_out, None)) if held_out else None,
        len(rows),
        len(table) - len(rows),
        "tomorrow equals today",
        table.notes,
        has_dates=bool(clock and holds_dates(clock)),
    )


def _clock(values: Values, columns: list[Column]) -> Column | None:
    counters = (
        c for c in columns if _CLOCK_NAME.fullmatch(c.name) and len(c.distinct) == len(c.index)
    )
    return next(filter(holds_dates, columns), None) or next(
        filter(values.holds_numbers, counters), None
    )


def in_time_order(
    values: Values, column: Column, clock: Column | None, date_order: str | None
) -> tuple[Indices, Array]:
    """The usable rows, oldest first, and their times."""
    table, gaps = values.table, {column.name: np.isnan(values.numbers(column))}
    if not clock:
        table.notes.append("There is no date column, so the first row is taken as the oldest.")
        rows = kept_rows(table, gaps)
        return rows, (rows + 1).astype(float)
    times = read_dates(table, clock, date_order) if holds_dates(clock) else values.numbers(clock)
    rows = kept_rows(table, gaps | {clock.name: np.isnan(times)})
    rows = rows[np.argsort(times[rows], kind="stable")]
    for i in np.flatnonzero(np.diff(times[rows]) == 0)[:1]:
        first, second = map(table.row_name, rows[i : i + 2])
        raise InputError(
            f"{table.source}: {first} and {second} have the same {quoted(clock.name)}; "
            "a series has one value for each."
        )
    table.notes.append(f"The rows are put in the order of {quoted(clock.name)}.")
    return rows, times[rows]
