"""One offline page that steps through the frames. Every number and line in it is made here."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from micrograd_net.teaching.lines import Line
from micrograd_net.teaching.notation import NumberFormat, pretty
from micrograd_net_viz.figure import Figure
from micrograd_net_viz.scene import Text
from micrograd_net_viz.templating import rendered
from micrograd_net_viz.theme import FONT


def page(figures: Mapping[str, Figure], start: str, by: str) -> str:
    """`figures` has the main view under "", and the inside of each neuron under its name."""
    main = figures[""]
    views = {name: _view(figure, by) for name, figure in figures.items()}
    return rendered(
        "page.html",
        title=main.scene.description,
        colours=asdict(main.theme),
        font=FONT,
        data={"start": start, "views": views},
    )


def _view(figure: Figure, by: str) -> dict[str, Any]:
    scene, frames = figure.scene, figure.scene.frames(by)
    lines = {line.result.quantity: line for frame in frames for line in frame.lines}
    numbers = {m.quantity: m.text for m in scene.marks if isinstance(m, Text) and m.quantity}
    for quantity in numbers:
        if quantity not in lines and (line := scene.line_of(quantity)):
            lines[quantity] = line
    return {
        "svg": figure.svg(legend=False),  # the page has a panel of its own there
        "legend": [
            {"heading": p.heading, "lines": p.lines, "colour": p.colour} for p in scene.legend
        ],
        "frames": [
            {
                "phase": frame.phase,
                "heading": pretty(frame.heading),
                "lines": [line.result.quantity for line in frame.lines],
                "reveals": sorted(frame.reveals),
            }
            for frame in frames
        ],
        "lines": {quantity: _line(line, figure.numbers) for quantity, line in lines.items()},
    }


def _line(line: Line, numbers: NumberFormat) -> dict[str, Any]:
    symbol, *middle, result = map(pretty, line.sides(numbers))
    return {
        "symbol": symbol,
        "working": middle,
        "result": result,
        "note": line.remark(numbers),
        "sources": line.sources,
    }
