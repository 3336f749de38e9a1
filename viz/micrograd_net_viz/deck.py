"""Figures as the pages of one PDF."""

import json
from collections.abc import Sequence

from micrograd_net_viz.figure import Figure
from micrograd_net_viz.templating import TEMPLATES


def deck(figures: Sequence[Figure]) -> bytes:
    import typst

    scene = figures[0].scene
    slides = [figure.svg() for figure in figures]
    data = {
        "title": scene.description,
        "width": scene.width,
        "height": scene.height,
        "slides": slides,
    }
    return bytes(typst.compile(str(TEMPLATES / "deck.typ"), sys_inputs={"deck": json.dumps(data)}))
