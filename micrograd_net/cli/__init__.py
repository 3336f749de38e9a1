"""The command line: options in, library calls, text out."""

import sys

import typer

from micrograd_net.cli import check, console, homework, step, train
from micrograd_net.errors import DivergenceError, InputError

app = typer.Typer(
    help="Teach backpropagation: every number of a training step, worked by hand and drawn.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(step.step)
app.command()(step.graph)
app.command()(step.examples)
app.command()(check.check)
app.command()(train.train)
app.command()(train.predict)
app.command()(homework.worksheet)
app.command()(homework.mark)


def main(arguments: list[str] | None = None) -> None:
    console.survive_narrow_encodings()
    try:
        app(arguments, prog_name="micrograd-net")
    except (InputError, DivergenceError) as error:
        console.note(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
