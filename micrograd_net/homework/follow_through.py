"""What follows from a student's own numbers: the scalar graph, swept with their answers pinned."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import isclose, isfinite, nan
from typing import Any

from micrograd_net.checking.mistakes import CATALOGUE, Change
from micrograd_net.errors import DomainError
from micrograd_net.graph.node import Node
from micrograd_net.network.problem import Problem
from micrograd_net.network.quantities import BIAS, Quantity
from micrograd_net.rules.activations import Activation
from micrograd_net.rules.fused import fused_delta
from micrograd_net.rules.rule import Result, Rule

Numbers = Mapping[Quantity, float]
Variant = tuple[str, str]  # a mistake's name, and the label of one way to make it

NONE: Numbers = {}
# An account's own allowance for rounding is slow to find. None is this many times another's.
_HOPELESS = 20


class _Pinned(Rule):
    """Works a node out as usual, but passes on whatever `instead` makes of the result."""

    def __init__(self, rule: Rule, instead: Callable[[float], float]) -> None:
        self.rule, self.instead, self.name = rule, instead, rule.name

    def apply(self, *inputs: float) -> Result:
        value, slopes = _or_nan(self.rule.apply, inputs, len(inputs))
        value = self.instead(value)
        return value if isfinite(value) else 0.0, slopes


def _or_nan(apply: Callable[..., Result], arguments: Collection[object], slopes: int) -> Result:
    """A student's numbers may lie outside a rule's domain. Then nothing follows from them."""
    try:
        return apply(*arguments)
    except (DomainError, ArithmeticError):
        return nan, [nan] * slopes


class PinnedNetwork:
    """`change` makes one of the catalogue's mistakes on the way."""

    def __init__(self, problem: Problem, change: Change | None = None) -> None:
        self.problem, self.network = problem, problem.network()
        network = self.network
        if change:
            change(network)
        self._neuron_at = {n.z: n.name for layer in network.layers for n in layer.neurons}
        self._names: dict[Node, tuple[str, str]] = {}
        for layer, sources in zip(network.layers, problem.names, strict=False):
            for neuron in layer.neurons:
                self._pin(neuron.z, "z", neuron.name)
                self._pin(neuron.a, "a", neuron.name)
                for node, source in zip(neuron.weights, sources, strict=True):
                    self._names[node] = neuron.name, source
                if neuron.bias:
                    self._names.setdefault(neuron.bias, (neuron.name, BIAS))
        assert network.loss_node.rule
        network.loss_node.rule = _Pinned(network.loss_node.rule, float)
        self._gradients = [Quantity("grad", *self._names[node]) for node in network.parameters]
        self._updates = [Quantity("new", *self._names[node]) for node in network.parameters]

    def _pin(self, node: Node, kind: str, neuron: str) -> None:
        assert node.rule
        names = {sample: Quantity(kind, neuron, "", sample) for sample in self.problem.samples}
        node.rule = _Pinned(node.rule, lambda value: self._carry(names[self._sample], value))

    def follows(
        self, written: Numbers = NONE, nudges: Numbers = NONE, slopes_from_z: bool = False
    ) -> dict[Quantity, float]:
        """Each quantity as it follows from those before it: from `written` where there is one."""
        self._written, self._nudges, self._found = written, nudges, dict[Quantity, float]()
        problem, network = self.problem, self.network
        share = 1 / len(problem.inputs) if problem.batch == "mean" else 1
        loss, totals = 0.0, [0.0] * len(network.parameters)
        for self._sample, x, y in zip(
            problem.samples, problem.inputs, problem.targets, strict=True
        ):
            try:
                network.forward(x, y)
                if not slopes_from_z:
                    self._use_written_activations(y)
                network.between_sweeps()
            except (DomainError, ArithmeticError):
                return self._found
            loss += self._carry(Quantity("loss", sample=self._sample), network.loss_node.value)
            self._backward()
            totals = [
                t + share * p.gradient for t, p in zip(totals, network.parameters, strict=True)
            ]
        if self._sample:
            self._found[Quantity("loss")] = share * loss

        before = [parameter.value for parameter in network.parameters]
        network.update(list(map(self._carry, self._gradients, totals)), problem.learning_rate)
        for name, parameter, value in zip(self._updates, network.parameters, before, strict=True):
            self._found[name], parameter.value = parameter.value, value
        return self._found

    def _carry(self, quantity: Quantity, value: float) -> float:
        """Note what should have been written, and go on with what was."""
        self._found[quantity] = value
        return self._written.get(quantity, value) + self._nudges.get(quantity, 0.0)

    def _use_written_activations(self, targets: tuple[float, ...]) -> None:
        """By hand, slopes and the loss come from the a on the page, not afresh from z."""
        network = self.network
        for layer in network.layers:
            for neuron in layer.neurons:
                a = neuron.a.value
                if isinstance(layer.activation, Activation):
                    neuron.a.wires[0].slope = layer.activation.slope(neuron.z.value, a)
                else:
                    for wire, other in zip(neuron.a.wires, layer.neurons, strict=True):
                        wire.slope = a * ((other is neuron) - other.a.value)
        outputs = [output.value for output in network.outputs]
        network.loss_node.value, _ = _or_nan(network.loss.of_sample, [outputs, targets], 0)
        if network.fused:
            for wire, y_hat, y in zip(network.loss_node.wires, outputs, targets, strict=True):
                wire.slope = fused_delta(y_hat, y)

    def _backward(self) -> None:
        """The backward sweep, pausing at each z to take up the δ that was written."""
        graph, sign = self.network.graph, -1 if self.problem.delta == "error" else 1
        for node in graph.nodes:
            node.gradient = float(node is graph.output)
        for node in reversed(graph.nodes):
            if node in self._neuron_at:
                delta = Quantity("delta", self._neuron_at[node], "", self._sample)
                node.gradient = sign * self._carry(delta, sign * node.gradient)
            for wire in node.wires:
                wire.source.gradient += wire.share


@dataclass
class Reckoning:
    """One account of how a student went from each answer to the next."""

    network: PinnedNetwork
    written: Numbers
    unit: float
    slopes_from_z: bool = False
    usual: "Reckoning | None" = None  # the account that this one varies

    def otherwise(self, **changes: Any) -> "Reckoning":
        return replace(self, usual=self, **changes)

    @cached_property
    def follows(self) -> dict[Quantity, float]:
        return self.network.follows(self.written, NONE, self.slopes_from_z)

    def gap(self, quantity: Quantity, answer: float) -> float:
        return abs(answer - self.follows.get(quantity, nan))

    def fits(self, quantity: Quantity, answer: float) -> bool:
        gap = self.gap(quantity, answer)
        if is_within(gap, self.unit):
            return True
        if self.usual and not gap < _HOPELESS * (self.unit + self.usual.rounding[quantity]):
            return False
        return is_within(gap, self.unit + self.rounding[quantity])

    @cached_property
    def rounding(self) -> dict[Quantity, float]:
        """How far each quantity moves when all earlier ones are off by half a unit, at worst."""
        singly = [[q] for q in self.follows if q.kind in ("z", "a", "delta")]
        # No two losses or gradients can cancel, so one sweep does for them all.
        together = [q for q in self.follows if q.kind in ("loss", "grad")]
        total = dict.fromkeys([*self.written, *self.follows], 0.0)
        for group in [*singly, together]:
            nudges = dict.fromkeys(group, self.unit / 2)
            for q, value in self.network.follows(self.written, nudges, self.slopes_from_z).items():
                if (moved := self.gap(q, value)) and isfinite(moved):
                    total[q] += moved
        return total


def is_within(gap: float, tolerance: float) -> bool:
    return gap <= tolerance * (1 + 1e-6)  # 0.3776 − 0.3775 is a hair over 0.0001 in binary


def with_mistakes(
    problem: Problem, wanted: Collection[Variant] | None = None
) -> Iterator[tuple[Variant, PinnedNetwork]]:
    for name, mistake in CATALOGUE.items():
        for label, change in mistake.variants(problem):
            if wanted is None or (name, label) in wanted:
                yield (name, label), PinnedNetwork(problem, change)


def distinct_variants(problem: Problem) -> set[Variant]:
    """Without those that change nothing, or that repeat another variant of the same mistake."""
    right, kept = PinnedNetwork(problem).follows(), dict[Variant, Numbers]()
    for variant, network in with_mistakes(problem):
        found = network.follows()
        others = [right, *(numbers for (name, _), numbers in kept.items() if name == variant[0])]
        if not any(all(isclose(found.get(q, nan), o.get(q, nan)) for q in right) for o in others):
            kept[variant] = found
    return set(kept)
