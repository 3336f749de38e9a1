"""PDFs by Typst. Everything goes in as JSON, so a user's text is never read as markup."""

import io
import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from micrograd_net_viz.templating import TEMPLATES
from micrograd_net_viz.theme import FONT

# Typst holds megabytes for each student, so a class is set in parts, which are then joined.
STUDENTS_AT_ONCE = 20
PAPERS = {"a4": "a4", "letter": "us-letter"}


def typeset(template: str, paper: str = "a4", **data: object) -> bytes:
    data |= {"paper": PAPERS[paper], "fonts": FONT.split(", ")[:-1]}
    return bytes(_compiler(template).compile(sys_inputs={"data": json.dumps(data)}))


def joined(pdfs: Iterable[bytes]) -> bytes:
    from pypdf import PdfReader, PdfWriter

    writer, file = PdfWriter(), io.BytesIO()
    for pdf in pdfs:
        for page in PdfReader(io.BytesIO(pdf)).pages:
            writer.add_page(page)
    writer.write(file)
    return file.getvalue()


@cache
def _compiler(template: str) -> Any:
    """Kept, because finding the system's fonts takes longer than setting a sheet."""
    import typst

    return typst.Compiler(str(TEMPLATES / template))
