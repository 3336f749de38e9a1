"""`step`, `graph` and `examples`."""

import csv
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from micrograd_net.checking.diagnosis import step_with_mistake
from micrograd_net.cli import console
from micrograd_net.cli.options import AsJson, Decimals, Frames, Full, Outputs, RulesFile, ThemeName
from micrograd_net.errors import InputError
from micrograd_net.files import suffix_of, write_files
from micrograd_net.graph.expression import differentiate, parse_inputs
from micrograd_net.graph.sweeps import Graph
from micrograd_net.network import problem_file
from micrograd_net.network.step import Step, take_step
from micrograd_net.teaching.notation import DEFAULT_DECIMALS
from micrograd_net.teaching.text import worked

Names = Annotated[str | None, Option(metavar="A,B,…", help="Your own labels, split by commas.")]


def step(
    problem: Annotated[
        str, Argument(help="A TOML or JSON file, or a built-in example's name.")
    ] = problem_file.DEFAULT_EXAMPLE,
    outputs: Outputs = None,
    neuron: Annotated[str | None, Option(metavar="h1", help="Look inside one neuron.")] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Which sample of a batch, from 1.")
    ] = None,
    mistake: Annotated[
        str | None,
        Option(metavar="NAME", help="Show the step with a typical mistake, beside the right one."),
    ] = None,
    rules: RulesFile = None,
    frames: Frames = None,
    decimals: Decimals = DEFAULT_DECIMALS,
    theme: ThemeName = "light",
    input_names: Names = None,
    output_names: Names = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Work one training step, and draw it.

    -o writes a picture (.svg .png .pdf .dot), a page (.html) or notes (.md .tex).
    """
    labels = {"input_names": input_names, "output_names": output_names}
    changes = {key: _split(names) for key, names in labels.items() if names is not None}
    if mistake is None:
        taken = take_step(problem, rules=rules, **changes)
    else:
        taken = step_with_mistake(mistake, problem, rules=rules, **changes)
    _report(
        taken,
        outputs,
        frames,
        decimals,
        theme,
        full,
        as_json,
        neuron,
        sample,
    )


def graph(
    expression: Annotated[str, Argument(help='Such as "q = x + y; f = q * z".')],
    inputs: Annotated[list[str] | None, Argument(help="Such as x=-2 y=5 z=-4.")] = None,
    outputs: Outputs = None,
    frames: Frames = None,
    decimals: Decimals = DEFAULT_DECIMALS,
    theme: ThemeName = "light",
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Backpropagate through an expression of your own.

    The last assignment is the output. Use + - * / ** ^, log, sqrt and the activations.
    """
    swept = differentiate(expression, **parse_inputs(inputs or []))
    _report(swept, outputs, frames, decimals, theme, full, as_json)


def examples(
    name: Annotated[str | None, Argument(help="The example to print as a problem file.")] = None,
    output: Annotated[
        Path | None, Option("-o", metavar="FILE.toml", help="Write it there.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the built-in examples, or write one out to edit."""
    if name is None and output is None:
        console.show_listing(problem_file.examples(), as_json)
        return
    text = problem_file.example_text(name or problem_file.DEFAULT_EXAMPLE)
    if output:
        suffix_of(output, [".toml"])
        if output.exists():
            raise InputError(
                f"{output}: already exists, and may hold your edits. Choose another name."
            )
        write_files({output: text.encode()})
        console.note_written([output])
    if as_json:
        console.show_json({"text": text})
    elif not output:
        console.show(text.rstrip())


def _split(names: str) -> list[str]:
    return next(csv.reader([" ".join(names.split())], skipinitialspace=True))


def _report(
    subject: Step | Graph,
    outputs: list[Path] | None,
    frames: str | None,
    decimals: int,
    theme: str,
    full: bool,
    as_json: bool,
    neuron: str | None = None,
    sample: int | None = None,
) -> None:
    """Nothing is printed until all the options are known to be good and the files are written."""
    shown: dict[str, Any] = {"decimals": decimals, "neuron": neuron, "sample": sample, "full": full}
    text = worked(subject, **shown, width=console.width(), bold=console.bold)
    written = []
    if outputs:
        from micrograd_net_viz import save

        written = save(subject, *outputs, frames=frames, theme=theme, **shown)
    elif frames:
        raise InputError("--frames needs a file to write, as in -o slides.pdf.")
    console.show_json(subject.to_json()) if as_json else console.show(text)
    console.note_written(written)
