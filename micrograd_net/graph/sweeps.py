"""Backpropagation: one sweep forward over the nodes, and one back over the wires."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite, isnan, nan

from micrograd_net.errors import DomainError, InputError
from micrograd_net.graph.node import Node


class Graph:
    """Everything that `output` is computed from. Build it once, and sweep it as often as you like.

    `also` lists nodes that should get a value although the output does not depend on them.
    """

    def __init__(self, output: Node, also: Iterable[Node] = ()) -> None:
        self.output = output
        self.nodes = sources_first([*also, output])
        self.wires = [wire for node in self.nodes for wire in node.wires]
        self._computed = [node for node in self.nodes if node.rule]

    def forward(self) -> float:
        """Give each node its value, and each wire its local derivative. Returns the output."""
        self.output.gradient = nan  # the last backward sweep is out of date
        try:
            for node in self._computed:
                rule, wires = node.rule, node.wires
                assert rule
                if len(wires) == 2:  # nearly every node is a product: spare it the loop below
                    u, v = wires
                    node.value, (u.slope, v.slope) = rule.apply(u.source.value, v.source.value)
                else:
                    node.value, slopes = rule.apply(*[wire.source.value for wire in wires])
                    for wire, slope in zip(wires, slopes, strict=True):
                        wire.slope = slope
                if not isfinite(node.value):
                    raise OverflowError
        except DomainError as error:
            raise DomainError(f"at {self._place(node)}: {error}") from None
        except OverflowError:
            raise DomainError(f"at {self._place(node)}: the value is not a finite number") from None
        return self.output.value

    def backward(self) -> None:
        """Give each node its gradient ∂output/∂node, from the slopes that `forward` left.

        This is the whole chain rule, and it knows no calculus. A node that feeds several others
        collects a share from each of its wires.
        """
        for node in self.nodes:
            node.gradient = 0.0
        self.output.gradient = 1.0
        for wire in reversed(self.wires):
            wire.source.gradient += wire.slope * wire.target.gradient

    def sweep(self) -> Graph:
        """Go forward, then backward, and make sure that every gradient is a finite number."""
        self.forward()
        self.backward()
        for node in reversed(self.nodes):
            if not (isfinite(node.gradient) and isfinite(node.value)):
                what = "gradient" if isfinite(node.value) else "value"
                raise DomainError(f"at {self._place(node)}: the {what} is not a finite number")
        return self

    @property
    def values(self) -> dict[str, float]:
        """The value of each node that has a name."""
        return {name: node.value for name, node in self._by_name().items()}

    @property
    def gradients(self) -> dict[str, float]:
        """The gradient of each node that has a name."""
        if isnan(self.output.value + self.output.gradient):
            raise InputError("there are no gradients yet: go forward(), then backward().")
        return {name: node.gradient for name, node in self._by_name().items()}

    def _by_name(self) -> dict[str, Node]:
        named: dict[str, Node] = {}
        for node in self.nodes:
            if node.name and named.setdefault(node.name, node) is not node:
                raise InputError(f"two nodes are named '{node.name}'. To use one twice, reuse it.")
        return named

    def to_json(self) -> dict[str, object]:
        return {"output": self.output.label, "values": self.values, "gradients": self.gradients}

    def _place(self, node: Node) -> str:
        """A node's name or, if it has none, the first name that it feeds."""
        named = node
        for wire in self.wires:
            if wire.source is named and not named.name:
                named = wire.target
        return named.label if named is node or not named.name else f"{node.label} in {named.name}"

    def __repr__(self) -> str:
        return f"Graph({len(self.nodes)} nodes, {len(self.wires)} wires, output={self.output})"

    def _repr_svg_(self) -> str:
        from micrograd_net_viz import draw

        return draw(self)._repr_svg_()


def sources_first(ends: list[Node]) -> list[Node]:
    """`ends` and all that they are computed from, ordered so that each node follows its sources.

    A list of nodes still to visit stands in for recursion, so depth is no limit.
    """
    ordered: dict[Node, None] = {}
    opened = set()
    to_visit = ends[::-1]
    while to_visit:
        node = to_visit[-1]
        if node.wires and node not in opened:
            opened.add(node)
            to_visit += [wire.source for wire in reversed(node.wires)]
        else:
            ordered[to_visit.pop()] = None
    return list(ordered)
