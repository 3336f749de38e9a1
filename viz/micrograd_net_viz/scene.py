"""A picture as plain data: boxes, wires and text at fixed places, in pixels from the top left."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from micrograd_net.teaching.frames import Frame
from micrograd_net.teaching.lines import Line
from micrograd_net_viz.engine import text_width
from micrograd_net_viz.theme import SMALLEST_TEXT, Colour

WIDTH, HEIGHT, MARGIN = 1920, 1080, 36

Point = tuple[float, float]
Align = Literal["left", "centre", "right"]


@dataclass(frozen=True)
class Text:
    x: float  # of the left end
    y: float  # of the middle
    text: str
    size: int
    colour: Colour = "ink"
    bold: bool = False
    quantity: str = ""  # the number that this text shows, if it is one
    after: str = ""  # frames hide this until that quantity is revealed

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: Colour | None = None
    outline: Colour | None = None
    pen: float = 1.5
    shape: Literal["box", "rounded", "ellipse"] = "box"
    dashed: bool = False
    after: str = ""
    neuron: str = ""  # the neuron that a click here opens


@dataclass(frozen=True)
class Wire:
    points: tuple[Point, ...]  # cubic Bézier curves, end to end
    colour: Colour = "line"
    pen: float = 1.5
    tip: Point | None = None  # of an arrowhead beyond the last point
    dashed: bool = False
    after: str = ""  # frames draw this thin until that quantity is revealed
    lit_by: Collection[str] = ()  # the quantities whose working uses this wire
    joins: tuple[str, str] = ("link", "link")  # the names of its ends in DOT


Mark = Text | Box | Wire


class Panel(NamedTuple):
    """A part of the legend."""

    heading: str
    colour: Colour
    fill: Colour
    lines: list[str]
    share: float = 1  # of the picture's width


@dataclass
class Scene:
    description: str
    legend: list[Panel]
    frames: Callable[[str], list[Frame]]  # by "layer" or by "neuron"
    line_of: Callable[[str], Line | None] = lambda quantity: None  # for numbers in no frame
    width: float = WIDTH
    height: float = HEIGHT
    marks: list[Mark] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        self.marks += marks


def aligned(x: float, width: float, align: Align) -> float:
    """The left end of something whose left end, middle or right end is at `x`."""
    return x - {"left": 0, "centre": width / 2, "right": width}[align]


def shortened(text: str, size: int, room: float, bold: bool = False) -> str:
    if text_width(text, size, bold) <= room:
        return text
    while text and text_width(text + "…", size, bold) > room:
        text = text[:-1]
    return text + "…"


def fitted(text: str, size: int, room: float, bold: bool = False) -> tuple[str, int]:
    """`text` at the largest size up to `size` that fits, and cut short only as a last resort."""
    while size > SMALLEST_TEXT and text_width(text, size, bold) > room:
        size -= 1
    return shortened(text, size, room, bold), size


def curve(start: Point, end: Point) -> tuple[Point, ...]:
    """An S-bend that leaves and arrives level."""
    middle = (start[0] + end[0]) / 2
    return start, (middle, start[1]), (middle, end[1]), end


def straight(*corners: Point) -> tuple[Point, ...]:
    """Straight lines through `corners`, written as Bézier curves."""
    points = [corners[0]]
    for corner in corners[1:]:
        points += [points[-1], corner, corner]
    return tuple(points)
