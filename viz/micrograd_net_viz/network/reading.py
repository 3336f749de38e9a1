"""One sample of a step, as cells of text."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from micrograd_net.network.quantities import Quantity
from micrograd_net.network.step import Step
from micrograd_net.teaching.comparison import Comparison
from micrograd_net.teaching.notation import NumberFormat, pretty
from micrograd_net_viz.cards import Cell
from micrograd_net_viz.scene import shortened
from micrograd_net_viz.theme import Colour

_BACKWARD = ("delta", "grad", "grad_a")


class Reading:
    def __init__(
        self, step: Step, sample: int, numbers: NumberFormat, comparison: Comparison | None
    ) -> None:
        self.comparison = comparison
        self.step, self.problem, self.sample, self.numbers = step, step.problem, sample, numbers

    def of(self, kind: str, neuron: str = "") -> Quantity:
        return Quantity(kind, neuron, sample=self.sample)

    def cell(self, quantity: Quantity, filled: bool = True) -> Cell:
        text, name = self.numbers.fixed(self.step[quantity]), str(quantity)
        if quantity.kind in _BACKWARD:
            fill: Colour | None = "backward_fill" if filled else None
            return Cell(text, "backward", bold=True, fill=fill, quantity=name)
        return Cell(
            text, "forward" if quantity.kind in ("z", "a", "loss") else "ink", quantity=name
        )

    def labelled(self, label: str, quantity: Quantity, filled: bool = True) -> list[Cell]:
        """A symbol and its number, in the number's colours."""
        cell = self.cell(quantity, filled)
        return [Cell(label, cell.colour, cell.bold, "left", cell.fill), cell]

    def of_neuron(self, kinds: Iterable[str], neuron: str, filled: bool = True) -> list[list[Cell]]:
        """A symbol and a number for each kind, and after each the number it is compared with."""
        rows = []
        for quantity in (self.of(kind, neuron) for kind in kinds):
            rows.append(self.labelled(quantity.kind.replace("delta", "δ"), quantity, filled))
            if self.comparison and quantity.kind in self.comparison.kinds:
                other = self.compared(quantity)[1]
                word = "wrong" if other.bold else "same"
                rows.append([replace(other, text=word, bold=False, align="left"), other])
        return rows

    def compared(self, quantity: Quantity) -> list[Cell]:
        """The right number, and the other one."""
        assert self.comparison
        cell, pair = self.cell(quantity), self.comparison.pair(quantity)
        if not pair:
            return [cell, Cell()]
        is_wrong = self.comparison.is_wrong(quantity)
        right, other = map(self.numbers.fixed, pair)
        fill: Colour | None = "highlight" if quantity in self.comparison.marked else None
        colour: Colour = "alert" if is_wrong else "muted"
        return [
            replace(cell, text=right),
            Cell(other, colour, is_wrong, fill=fill, after=cell.quantity),
        ]

    def label(self, neuron: str, size: int, room: float) -> str:
        """The user's own name for an input or an output."""
        return shortened(self.problem.labels.get(neuron, ""), size, room, bold=True)

    def name(self, neuron: str, size: int, room: float) -> str:
        return f"{pretty(neuron)} {self.label(neuron, size, room)}".strip()

    def delta_share(self, neuron: str) -> float:
        """|δ| as a fraction of the largest in the network."""
        return abs(self.step[self.of("delta", neuron)]) / (self._largest_delta or 1)

    def largest(self, layer: int, count: int) -> list[str]:
        """The neurons with the largest |δ|, or in layer −1 the largest inputs, in order.

        Those with a marked number are taken first.
        """
        row = max(self.sample - 1, 0)
        sizes = self.step.layers[layer].delta[row] if layer >= 0 else self.problem.inputs[row]
        names = self.problem.names[layer + 1]
        ranked = sorted(
            range(len(sizes)), key=lambda i: (names[i] not in self._marked, -abs(sizes[i]))
        )
        return [names[i] for i in sorted(ranked[:count])]

    @cached_property
    def _marked(self) -> set[str]:
        marked = self.comparison.marked if self.comparison else ()
        return {name for quantity in marked for name in (quantity.neuron, quantity.source)}

    @cached_property
    def _largest_delta(self) -> float:
        row = max(self.sample - 1, 0)
        return max(max(map(abs, record.delta[row])) for record in self.step.layers)
