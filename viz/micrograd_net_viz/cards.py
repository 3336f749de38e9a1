"""Small tables of text, measured so that nothing overflows."""

from collections.abc import Sequence
from dataclasses import dataclass

from micrograd_net_viz.engine import text_width
from micrograd_net_viz.scene import Align, Box, Mark, Text, aligned
from micrograd_net_viz.theme import Colour


@dataclass(frozen=True)
class Cell:
    text: str = ""
    colour: Colour = "ink"
    bold: bool = False
    align: Align = "right"
    fill: Colour | None = None
    quantity: str = ""
    after: str = ""
    bar: float | None = None  # instead of text, a bar that fills this fraction of the cell


def caption(text: str, colour: Colour = "muted", fill: Colour | None = None) -> Cell:
    return Cell(text, colour, align="left", fill=fill)


def header(text: str, fill: Colour | None = "panel", align: Align = "centre") -> Cell:
    return Cell(text, bold=True, align=align, fill=fill)


class Card:
    """Rows of cells in shared columns. A row of one cell spans them all."""

    def __init__(
        self,
        rows: Sequence[Sequence[Cell]],
        size: int,
        padding: float = 0.36,
        leading: float = 1.48,
    ) -> None:
        self.rows, self.size = rows, size
        self.padding, self.row_height = padding * size, leading * size
        self.columns = [0.0] * max(map(len, rows))
        for row in rows:
            if len(row) == len(self.columns):
                self.columns = list(map(max, self.columns, map(self._width_of, row)))
        self.widen(max((self._width_of(row[0]) for row in rows if len(row) == 1), default=0))

    def _width_of(self, cell: Cell) -> float:
        content = text_width(cell.text, self.size, cell.bold) if cell.bar is None else 3 * self.size
        return content + 2 * self.padding

    @property
    def width(self) -> float:
        return sum(self.columns)

    @property
    def height(self) -> float:
        return len(self.rows) * self.row_height

    def widen(self, width: float) -> None:
        self.columns[0] += max(width - self.width, 0)

    def middle_of(self, row: int) -> float:
        return (row + 0.5) * self.row_height

    def marks(
        self, x: float, y: float, outline: Colour | None = "line", neuron: str = ""
    ) -> list[Mark]:
        """The card with its top left corner at (x, y)."""
        shapes: list[Mark] = [Box(x, y, self.width, self.height, "paper")] if outline else []
        texts: list[Mark] = []
        for r, row in enumerate(self.rows):
            left, top, middle = x, y + r * self.row_height, y + self.middle_of(r)
            widths = [self.width] if len(row) == 1 else self.columns
            for cell, width in zip(row, widths, strict=True):
                if cell.fill:
                    shapes.append(Box(left, top, width, self.row_height, cell.fill, cell.fill, 0.5))
                start, room = left + self.padding, width - 2 * self.padding
                if cell.bar:
                    length, thick = max(cell.bar * room, 1), 0.6 * self.size
                    bar = Box(
                        start, middle - thick / 2, length, thick, "backward", after=cell.after
                    )
                    shapes.append(bar)
                elif cell.text:
                    spare = room - text_width(cell.text, self.size, cell.bold)
                    place = start - aligned(0, spare, cell.align)
                    style = self.size, cell.colour, cell.bold
                    texts.append(
                        Text(
                            place,
                            middle,
                            cell.text,
                            *style,
                            cell.quantity,
                            cell.after or cell.quantity,
                        )
                    )
                left += width
        if outline:
            shapes.append(Box(x, y, self.width, self.height, None, outline, neuron=neuron))
        return shapes + texts


def match_columns(cards: Sequence[Card]) -> None:
    """Give cards of the same make the same column widths, so that they line up."""
    widths = [max(column) for column in zip(*(card.columns for card in cards), strict=True)]
    for card in cards:
        card.columns = widths[:]
