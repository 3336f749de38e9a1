"""The worked lines of a free expression graph."""

from itertools import count

from micrograd_net.graph.node import Node, Wire
from micrograd_net.graph.sweeps import Graph
from micrograd_net.rules.activations import Activation
from micrograd_net.teaching.lines import Formula, Line, Term, fill, grouped, summed
from micrograd_net.teaching.notation import exact, verbatim


class GraphWorking:
    """A forward line lists a node's incoming wires, and a backward line its outgoing wires."""

    def __init__(self, graph: Graph, longest_sum: int | None = 12) -> None:
        self.graph, self.longest_sum = graph.sweep(), longest_sum
        self.outgoing: dict[Node, list[Wire]] = {node: [] for node in graph.nodes}
        for wire in graph.wires:
            self.outgoing[wire.source].append(wire)
        self.variables = [node for node in graph.nodes if node.rule or node.name]

        taken = {node.name for node in graph.nodes}
        spare = (name for i in count(1) if (name := f"t{i}") not in taken)
        self._symbols = {n: verbatim(n.name) if n.name else next(spare) for n in self.variables}
        self._numbers = {node: number for number, node in enumerate(graph.nodes)}

    def value(self, node: Node) -> Term:
        if node not in self._symbols:
            constant = exact(node.value)
            return Term("", f"({constant})" if node.value < 0 else constant, node.value, True)
        return Term(f"value.{self._numbers[node]}", self._symbols[node], node.value)

    def gradient(self, node: Node) -> Term:
        symbol = f"∂{self.value(self.graph.output).symbol}/∂{self._symbols[node]}"
        return Term(f"gradient.{self._numbers[node]}", symbol, node.gradient)

    def forward_line(self, node: Node) -> Line:
        if not node.rule:
            return Line(self.value(node), (), "given")
        if isinstance(node.rule, Activation) or node.rule.slope_formulas:
            return Line(self.value(node), fill(node.rule.formula, **self._operands(node)))
        inputs = summed(node.wires, lambda wire: (self.value(wire.source),), self.longest_sum)
        if node.rule.name != "sum":
            listed = tuple(", " if part == " + " else part for part in inputs)
            inputs = fill("{rule}({inputs})", rule=verbatim(node.rule.name), inputs=listed)
        return Line(self.value(node), inputs)

    def backward_line(self, node: Node) -> Line:
        if node is self.graph.output:
            return Line(self.gradient(node), (), "where the backward pass starts")
        if not self.outgoing[node]:
            return Line(self.gradient(node), (), "the output does not depend on it")

        def share(wire: Wire) -> Formula:
            return fill("{g} · {slope}", g=self.gradient(wire.target), slope=self._slope(wire))

        return Line(self.gradient(node), summed(self.outgoing[node], share, self.longest_sum))

    def _slope(self, wire: Wire) -> Formula:
        node, rule = wire.target, wire.target.rule
        assert rule
        if isinstance(rule, Activation):
            template, symbol = (
                rule.slope_formula,
                f"{rule.symbol}′({self.value(wire.source).symbol})",
            )
        else:
            template = rule.slope_formulas[node.wires.index(wire)] if rule.slope_formulas else ""
            symbol = f"∂{self.value(node).symbol}/∂{self.value(wire.source).symbol}"
        if not template:
            return (Term("", symbol, wire.slope),)
        slope = fill(template, **self._operands(node))
        return fill("({slope})", slope=slope) if " / " in template else grouped(slope)

    def _operands(self, node: Node) -> dict[str, Term]:
        first, last = self.value(node.wires[0].source), self.value(node.wires[-1].source)
        return {"u": first, "v": last, "z": first, "a": self.value(node)}
