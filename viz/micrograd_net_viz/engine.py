"""Runs the Graphviz that pygraphviz bundles, and asks it how wide text is."""

import os
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import graphviz

from micrograd_net.errors import InputError
from micrograd_net_viz.theme import FONT

_MEASURING_SIZE = 300
_widths: dict[tuple[str, bool], float] = {}  # by character and boldness, for text of size 1


def label(text: str, bold: bool = False) -> str:
    """An HTML-like label that shows `text` literally."""
    for special, escaped in [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\\", "\\\\")]:
        text = text.replace(special, escaped)
    return f"<<B>{text}</B>>" if bold else f"<{text}>"


def render(dot: str, format: str) -> bytes:
    """Draw a graph whose positions are all pinned."""
    if format != "svg" and text_width("i", 100) == text_width("W", 100):
        raise InputError("no fonts were found. Install some, such as fonts-liberation, or use SVG.")
    with _graph(dot) as graph:
        graph.has_layout = True
        return bytes(graph.draw(format=format, prog="nop2"))


def laid_out(dot: str, program: str) -> Any:
    """A pygraphviz graph with the positions and sizes that `program` chose."""
    with _graph(dot) as graph:
        graph.layout(program)
        return graph


@lru_cache(maxsize=50_000)
def text_width(text: str, size: int, bold: bool = False) -> float:
    """How wide `text` comes out with this machine's fonts."""
    if unknown := [c for c in dict.fromkeys(text) if (c, bold) not in _widths]:
        _measure(unknown, bold)
    exact = [_widths[c, bold] * size for c in text]
    # On Linux each letter is rounded to a whole screen pixel, which is 3/4 of a point.
    return max(sum(exact), sum(round(width / 0.75) * 0.75 for width in exact))


def _measure(characters: list[str], bold: bool) -> None:
    ruler = graphviz.Graph(
        node_attr={
            "shape": "plain",
            "fontname": FONT,
            "fontsize": str(_MEASURING_SIZE),
            "pos": "0,0",
        }
    )
    # Bars on both sides keep a space from being trimmed.
    for i, character in enumerate(["", *characters]):
        ruler.node(f"n{i}", label(f"|{character}|", bold))
    bars, *widths = (float(node.attr["width"]) * 72 for node in laid_out(ruler.source, "nop2"))
    for character, width in zip(characters, widths, strict=True):
        _widths[character, bold] = (width - bars) / _MEASURING_SIZE


@contextmanager
def _graph(dot: str) -> Iterator[Any]:
    """Graphviz complains on file descriptor 2 and carries on. Make that a Python warning."""
    try:
        import pygraphviz
    except ImportError as error:
        raise InputError(
            f"drawing needs a library that did not load: {error}. On Debian or Ubuntu, install "
            "libglib2.0-0, libx11-6, libxext6, libxrender1, libexpat1 and fonts-liberation."
        ) from None
    with tempfile.TemporaryFile() as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield pygraphviz.AGraph(string=dot)
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
        log.seek(0)
        for complaint in log.read().decode(errors="replace").splitlines():
            if (
                complaint.startswith(("Error", "Warning"))
                and "may take a long time" not in complaint
            ):
                warnings.warn(f"Graphviz: {complaint}", RuntimeWarning, stacklevel=3)
