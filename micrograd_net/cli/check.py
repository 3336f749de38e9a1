"""`check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from micrograd_net.cli import console
from micrograd_net.cli.options import AsJson, Decimals, Outputs, RulesFile, Seed, ThemeName
from micrograd_net.files import suffix_of, write_files
from micrograd_net.teaching.notation import DEFAULT_DECIMALS

_EXIT_STATUS = {"pass": 0, "fail": 1, "undecided": 3}


def check(
    subject: Annotated[
        str | None,
        Argument(metavar="[PROBLEM or FILE.py]", help="Without one, every built-in rule."),
    ] = None,
    activation: Annotated[
        str, Option(metavar="A", help="A backprop's hidden activation.")
    ] = "sigmoid",
    output: Annotated[str, Option(metavar="A", help="A backprop's output activation.")] = "sigmoid",
    loss: Annotated[str, Option(metavar="L", help="A backprop's loss.")] = "half_squared",
    layers: Annotated[
        int | None, Option(metavar="N", help="For a backprop of one fixed depth.")
    ] = None,
    rules: RulesFile = None,
    seed: Seed = 0,
    outputs: Outputs = None,
    error_plot: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the error against the step size h.")
    ] = None,
    decimals: Decimals = DEFAULT_DECIMALS,
    theme: ThemeName = "light",
    as_json: AsJson = False,
) -> None:
    """Hold gradients to finite differences, and name the mistake.

    A FILE.py is run as a program. It defines value(z) and slope(z, a), or
    backprop(weights, biases, x, y). -o draws the network with its failing parameters marked.
    """
    from micrograd_net.checking.check import check as run_check

    result = run_check(
        subject,
        activation=activation,
        output=output,
        loss=loss,
        layers=layers,
        rules=rules,
        seed=seed,
    )
    contents = {}
    if (outputs or error_plot) and not result.worst.report:
        console.note("Nothing was drawn, because the code did not run.")
    elif outputs or error_plot:
        import micrograd_net_viz as viz

        for path in outputs or []:
            picture = viz.draw_check(result, decimals=decimals, theme=theme)
            contents[path] = picture.encoded(suffix_of(path, picture.suffixes))
        if error_plot:
            plot = viz.error_plot(result, theme=theme)
            contents[error_plot] = plot.encoded(suffix_of(error_plot, plot.suffixes))
    write_files(contents)
    console.show_json(result.to_json()) if as_json else console.show(result.text(console.width()))
    console.note_written(list(contents))
    raise Exit(_EXIT_STATUS[result.verdict])
