"""Nodes and wires. A graph is plain data: building one computes nothing."""

from __future__ import annotations

from collections.abc import Iterable
from math import nan

from micrograd_net.errors import choose
from micrograd_net.rules import arithmetic
from micrograd_net.rules.names import ELEMENTWISE
from micrograd_net.rules.rule import Rule

FUNCTIONS: dict[str, Rule] = {"log": arithmetic.log, "sqrt": arithmetic.sqrt, **ELEMENTWISE}


class Wire:
    """Carries a value forward from `source` to `target`, and a gradient back."""

    __slots__ = ("slope", "source", "target")

    def __init__(self, source: Node, target: Node) -> None:
        self.source = source
        self.target = target
        self.slope = nan  # the local derivative ∂target/∂source, written by the forward sweep

    @property
    def share(self) -> float:
        """What this wire adds to its source's gradient."""
        return self.slope * self.target.gradient

    def __repr__(self) -> str:
        return f"Wire({self.source.label} → {self.target.label}, slope={self.slope:g})"


class Node:
    """One scalar: either given, as in `Node(3, "x")`, or computed by a rule from other nodes.

    Operators wire new nodes: `(x * w + b).through("sigmoid")`.
    """

    __slots__ = ("gradient", "name", "rule", "value", "wires")

    def __init__(
        self,
        value: float = nan,
        name: str = "",
        rule: Rule | None = None,
        sources: Iterable[Node] = (),
    ) -> None:
        self.value = float(value)
        self.gradient = nan  # ∂output/∂(this node), written by the backward sweep
        self.name = name
        self.rule = rule
        self.wires = tuple([Wire(source, self) for source in sources])  # incoming

    @staticmethod
    def of(rule: Rule, *sources: Node | float, name: str = "") -> Node:
        """A node that applies `rule` to `sources`. Plain numbers become constant nodes."""
        return Node(nan, name, rule, [s if isinstance(s, Node) else Node(s) for s in sources])

    def through(self, function: Rule | str) -> Node:
        """A node that applies `log`, `sqrt` or an activation to this one."""
        rule = function if isinstance(function, Rule) else choose("function", function, FUNCTIONS)
        return Node.of(rule, self)

    def named(self, name: str) -> Node:
        """Name this node, for printing and drawing, and return it."""
        self.name = name
        return self

    @property
    def label(self) -> str:
        """The node's name or, failing that, its rule's name or its constant value."""
        return self.name or (self.rule.name if self.rule else f"{self.value:g}")

    def __repr__(self) -> str:
        return f"Node({self.label}, value={self.value:g}, gradient={self.gradient:g})"

    def __neg__(self) -> Node:
        return Node.of(arithmetic.negate, self)

    def __add__(self, other: Node | float) -> Node:
        return Node.of(arithmetic.add, self, other)

    def __sub__(self, other: Node | float) -> Node:
        return Node.of(arithmetic.subtract, self, other)

    def __mul__(self, other: Node | float) -> Node:
        return Node.of(arithmetic.multiply, self, other)

    def __truediv__(self, other: Node | float) -> Node:
        return Node.of(arithmetic.divide, self, other)

    def __pow__(self, exponent: Node | float) -> Node:
        if isinstance(exponent, Node):
            return Node.of(arithmetic.power, self, exponent)
        return Node.of(arithmetic.FixedPower(exponent), self)

    def __radd__(self, number: float) -> Node:
        return Node(number) + self

    def __rsub__(self, number: float) -> Node:
        return Node(number) - self

    def __rmul__(self, number: float) -> Node:
        return Node(number) * self

    def __rtruediv__(self, number: float) -> Node:
        return Node(number) / self

    def __rpow__(self, number: float) -> Node:
        return Node(number) ** self
