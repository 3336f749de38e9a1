"""`train` and `predict`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from micrograd_net.cli import console
from micrograd_net.cli.options import (
    AsJson,
    DateOrder,
    DecimalMark,
    Decimals,
    Header,
    Outputs,
    RulesFile,
    Seed,
    ThemeName,
)
from micrograd_net.errors import InputError, quoted
from micrograd_net.files import refuse_to_replace, suffix_of, write_files
from micrograd_net.teaching.notation import DEFAULT_DECIMALS


def _option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


def train(
    data: Annotated[
        str | None,
        Argument(help="A table file, or a built-in dataset. Without one, they are listed."),
    ] = None,
    target: Annotated[
        str | None, _option("COLUMN", "A name, or a position from 1. Default: the last.")
    ] = None,
    task: Annotated[str | None, _option("TASK", "classification or regression.")] = None,
    window: Annotated[
        int | None, _option("N", "Predict a series' next value from its last N.")
    ] = None,
    ignore: Annotated[
        list[str] | None, _option("COLUMN", "Leave a column out. Repeatable.")
    ] = None,
    labels: Annotated[
        list[str] | None, _option("COLUMN", "Read a column's numbers as labels. Repeatable.")
    ] = None,
    header: Header = None,
    decimal: DecimalMark = None,
    date_order: DateOrder = None,
    test_fraction: Annotated[
        float | None, _option("X", "The share of rows held out. Default: 0.2.")
    ] = None,
    split: Annotated[
        str, _option("HOW", "random (the default), or ordered: test on the last rows.")
    ] = "random",
    scaling: Annotated[
        str, _option("HOW", "auto (the default), standard, range or none.")
    ] = "auto",
    hidden: Annotated[str | None, _option("8,4", "The hidden layers' sizes; 0 for none.")] = None,
    activation: Annotated[str | None, _option("A", "Of the hidden layers.")] = None,
    output: Annotated[str | None, _option("A", "The output layer's activation.")] = None,
    loss: Annotated[str | None, _option("L", "The loss.")] = None,
    init: Annotated[
        str, _option("HOW", "xavier (the default), he, gaussian or uniform.")
    ] = "xavier",
    rules: RulesFile = None,
    learning_rate: Annotated[float | None, _option("X", "η.")] = None,
    decay: Annotated[float, _option("X", "Multiply the learning rate by this…")] = 1.0,
    decay_every: Annotated[int, _option("N", "…every N epochs. Default: 1.")] = 1,
    batch_size: Annotated[str | None, _option("N|full", "Rows in each step. Default: 16.")] = None,
    shuffle: Annotated[bool, Option(help="Shuffle the rows in each epoch.")] = True,
    epochs: Annotated[int | None, _option("N", "Stop after N passes over the rows.")] = None,
    stop_loss: Annotated[float | None, _option("X", "Stop sooner, at this training loss.")] = None,
    stop_accuracy: Annotated[
        float | None, _option("X", "Stop sooner, at this training accuracy.")
    ] = None,
    engine: Annotated[str, _option("NAME", "matrix (the default), or scalar.")] = "matrix",
    seed: Seed = 0,
    save: Annotated[Path | None, _option("MODEL.json", "Save the model, for predict.")] = None,
    outputs: Outputs = None,
    plot: Annotated[
        str, _option("WHICH", "all (the default), loss, deltas, fit or confusion.")
    ] = "all",
    at_step: Annotated[
        int | None, _option("N", "A .toml file holds the step after the first N.")
    ] = None,
    decimals: Decimals = DEFAULT_DECIMALS,
    theme: ThemeName = "light",
    as_json: AsJson = False,
) -> None:
    """Train a network on a table.

    What you leave open is chosen to suit the data, and reported. Ctrl-C keeps what was learnt.
    -o writes plots (.svg .png .pdf), a replay (.html), or one step as a problem file (.toml).
    """
    from micrograd_net.data.sources import DATASETS
    from micrograd_net.training.train import train as run_training

    if data is None:
        about = {name: dataset.about for name, dataset in DATASETS.items()}
        console.show_listing(about, as_json)
        return
    paths = [*(outputs or []), *filter(None, [save])]
    if save:
        suffix_of(save, [".json"])
    refuse_to_replace([data], paths)
    if paths or at_step is not None:
        from micrograd_net_viz.training.export import checked_outputs, save_run

        checked_outputs(paths, plot, at_step, decimals, theme)
    run = run_training(
        data,
        target,
        task=task,
        window=window,
        ignore=ignore or (),
        labels=labels or (),
        header=header,
        decimal=decimal,
        date_order=date_order,
        test_fraction=test_fraction,
        split=split,
        scaling=scaling,
        hidden=None if hidden is None else _sizes(hidden),
        activation=activation,
        output=output,
        loss=loss,
        init=init,
        rules=rules,
        learning_rate=learning_rate,
        decay=decay,
        decay_every=decay_every,
        batch_size=None if batch_size is None else _batch_size(batch_size),
        shuffle=shuffle,
        epochs=epochs,
        stop_loss=stop_loss,
        stop_accuracy=stop_accuracy,
        engine=engine,
        seed=seed,
    )
    if paths:
        save_run(run, *paths, plot=plot, at_step=at_step, decimals=decimals, theme=theme)
    console.show_json(run.to_json()) if as_json else console.show(run.text(console.width()))
    console.note_written(paths)


def predict(
    model: Annotated[Path, Argument(help="A file from train --save.")],
    data: Annotated[str, Argument(help="A table file, or a built-in dataset.")],
    output: Annotated[
        Path | None, Option("-o", metavar="FILE.csv", help="Write the table with its predictions.")
    ] = None,
    header: Header = None,
    decimal: DecimalMark = None,
    date_order: DateOrder = None,
    rules: RulesFile = None,
    as_json: AsJson = False,
) -> None:
    """Predict one value for each row of a table. Columns are matched by name."""
    from micrograd_net.training.model import load_model

    if output:
        suffix_of(output, [".csv"])
        refuse_to_replace([data], [output])
    found = load_model(model, rules=rules).predictions(
        data, header=header, decimal=decimal, date_order=date_order
    )
    if output:
        write_files({output: found.csv()})
    if as_json:
        console.show_json(found.to_json())
    elif not output:
        console.show(found.text())
    console.note(*found.notes)
    console.note_written([output] if output else [])


def _sizes(typed: str) -> list[int]:
    if typed.strip().lower() in ("", "0", "none"):
        return []
    if not re.fullmatch(r"\s*[1-9]\d{0,8}(\s*[,x\s-]\s*[1-9]\d{0,8})*,?\s*", typed):
        raise InputError(f"--hidden: expected sizes such as 8,4 but found {quoted(typed)}.")
    return [int(size) for size in re.findall(r"\d+", typed)]


def _batch_size(typed: str) -> int:
    if not re.fullmatch(r"\d{1,9}|full|all", typed.lower()):
        raise InputError(f"--batch-size: expected a whole number or full, not {quoted(typed)}.")
    return int(typed) if typed.isdigit() else 0
