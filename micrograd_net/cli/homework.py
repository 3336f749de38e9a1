"""`worksheet` and `mark`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from micrograd_net.cli import console
from micrograd_net.cli.options import AsJson, Header, Outputs, RulesFile
from micrograd_net.files import refuse_to_replace
from micrograd_net.teaching.notation import DEFAULT_DECIMALS

Paper = Annotated[str, Option(metavar="a4|letter", help="The size of a PDF's pages.")]


def worksheet(
    problem: Annotated[str, Argument(help="A problem file, or a built-in example's name.")],
    roster: Annotated[Path, Option(metavar="FILE", help="A table with one student a row.")],
    seed: Annotated[str, Option(metavar="TEXT", help="With a student's id, fixes their numbers.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder to write.")],
    ask: Annotated[
        list[str] | None,
        Option(metavar="z,a,grad.o1", help="Quantities, or how their names start. Default: all."),
    ] = None,
    decimals: Annotated[int, Option(metavar="N", help="Decimals to ask for.")] = DEFAULT_DECIMALS,
    paper: Paper = "a4",
    header: Header = None,
    rules: RulesFile = None,
    as_json: AsJson = False,
) -> None:
    """Write a sheet and a key for each student, with numbers of their own."""
    from micrograd_net_viz.homework.worksheet import worksheet as write_sheets

    written = write_sheets(
        problem,
        roster=roster,
        seed=seed,
        out=out,
        ask=",".join(ask) if ask else None,
        decimals=decimals,
        paper=paper,
        header=header,
        rules=rules,
    )
    console.show_json(written.to_json()) if as_json else console.show(written.text())
    console.note(*written.notes)


def mark(
    source: Annotated[
        str, Argument(metavar="PROBLEM_or_DIR", help="A problem, or a folder from worksheet.")
    ],
    answers: Annotated[Path, Argument(help="A student column, and one for each quantity.")],
    outputs: Outputs = None,
    feedback: Annotated[
        Path | None, Option(metavar="DIR", help="Write each student's feedback to a file there.")
    ] = None,
    decimals: Annotated[
        int | None, Option(metavar="N", help="Decimals asked for. Default: the sheets', or 4.")
    ] = None,
    paper: Paper = "a4",
    rules: RulesFile = None,
    as_json: AsJson = False,
) -> None:
    """Mark answers with follow-through, and name the mistakes.

    -o writes marks for a gradebook (.csv), or a summary and everyone's feedback (.pdf .txt).
    """
    from micrograd_net.homework.folder import ANSWERS
    from micrograd_net.homework.mark import mark as mark_answers

    refuse_to_replace([answers, Path(source, ANSWERS)], outputs or [])
    marks, written = mark_answers(source, answers, decimals=decimals, rules=rules), []
    if outputs or feedback:
        from micrograd_net_viz.homework.feedback import save_marks

        written = save_marks(marks, *(outputs or []), feedback=feedback, paper=paper)
    console.show_json(marks.to_json()) if as_json else console.show(marks.text(console.width()))
    console.note(*marks.notes)
    console.note_written(written)
