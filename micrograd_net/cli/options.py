"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]
Outputs = Annotated[
    list[Path] | None,
    Option("-o", metavar="FILE", help="Write a file; its suffix picks the format. Repeatable."),
]
Decimals = Annotated[int, Option(metavar="N", help="Decimals to show.")]
ThemeName = Annotated[str, Option("--theme", metavar="NAME", help="light, dark or print.")]
Full = Annotated[bool, Option("--full", help="Every worked line, however many there are.")]
Frames = Annotated[
    str | None,
    Option(
        metavar="layer|neuron",
        help="Reveal the working slide by slide, as a PDF deck or as numbered pictures.",
    ),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="Decides everything that is random.")]
RulesFile = Annotated[
    Path | None,
    Option("--rules", metavar="FILE.py", help="Run this file, to use its activations and losses."),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the table has one.", show_default=False),
]
DecimalMark = Annotated[
    str | None, Option("--decimal", metavar=".|,", help="The table's decimal mark, if unclear.")
]
DateOrder = Annotated[str | None, Option(metavar="dmy|mdy", help="For dates such as 01/02/2024.")]
