"""The record of one training step. Every view reads its numbers from here."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

from micrograd_net.errors import DomainError
from micrograd_net.network.network import Network
from micrograd_net.network.neuron import Layer
from micrograd_net.network.parameters import Bias, Matrix, Vector
from micrograd_net.network.problem import Problem
from micrograd_net.network.problem_file import DEFAULT_EXAMPLE, ProblemSource, in_file, load_problem
from micrograd_net.network.quantities import BIAS, Quantity
from micrograd_net.rules.softmax import softmax


@dataclass(frozen=True)
class LayerRecord:
    """One layer's numbers. The first five have one row per sample; the rest are shaped as typed."""

    z: Matrix
    a: Matrix
    slope: Matrix  # f′(z); the rows are empty for softmax and in a fused output layer
    grad_a: Matrix  # ∂L/∂a; the rows are empty in a fused output layer
    delta: Matrix
    weight_gradient: Matrix
    bias_gradient: Bias
    new_weights: Matrix
    new_bias: Bias

    def mean_abs_delta(self, sample: int = 0) -> float:
        """The mean size of δ over the neurons, for one sample of a batch or else for all."""
        rows = [self.delta[sample - 1]] if sample else self.delta
        return sum(abs(delta) / (len(rows) * len(row)) for row in rows for delta in row)

    @property
    def largest_gradient(self) -> float:
        return max(max(map(abs, row)) for row in self.weight_gradient)


@dataclass(frozen=True)
class MistakeMade:
    """What went wrong in a step that was worked with a mistake on purpose."""

    name: str
    variant: str  # such as "in the hidden layers"
    explanation: str
    first_difference: Quantity
    right: Step

    def __str__(self) -> str:
        return f"{self.name}, {self.variant}" if self.variant else self.name


@dataclass(frozen=True, repr=False)
class Step:
    """Every number of one training step. Look one up by name: `step["delta.o1"]`."""

    problem: Problem
    layers: tuple[LayerRecord, ...]
    sample_losses: Vector
    loss: float
    loss_after: float | None  # None if the update leaves the loss undefined
    mistake: MistakeMade | None = None

    @property
    def right(self) -> Step:
        """The step without any mistake."""
        return self.mistake.right if self.mistake else self

    def __getitem__(self, name: str | Quantity) -> float:
        try:
            return self._look_up(Quantity.parse(name) if isinstance(name, str) else name)
        except (KeyError, IndexError):
            names = ", ".join(str(q) for q, _ in zip(self.quantities(), range(3), strict=False))
            raise KeyError(f"this step has no quantity {name}; its first are {names}") from None

    def keys(self) -> Iterator[str]:
        """The names of the numbers that are worked out, so that `dict(step)` holds them all."""
        return map(str, self.quantities())

    __iter__ = keys

    def _look_up(self, quantity: Quantity) -> float:
        kind, neuron, source, sample = quantity
        problem = self.problem
        if quantity == Quantity("loss"):
            return self.loss
        if quantity == Quantity("loss_after") and self.loss_after is not None:
            return self.loss_after
        if source and not sample:
            return self._parameter(kind, neuron, source)
        if source or (sample not in problem.samples and (sample, len(problem.inputs)) != (1, 1)):
            raise KeyError
        row = max(sample - 1, 0)
        if (kind, neuron) == ("loss", ""):
            return self.sample_losses[row]
        layer, i = problem.places[neuron]
        if layer < 0:
            return {"a": problem.inputs}[kind][row][i]
        if kind == "y" and layer == len(self.layers) - 1:
            return problem.targets[row][i]
        r = self.layers[layer]
        rows = {"z": r.z, "a": r.a, "slope": r.slope, "grad_a": r.grad_a, "delta": r.delta}
        return rows[kind][row][i]

    def _parameter(self, kind: str, neuron: str, source: str) -> float:
        layer, i = self.problem.places[neuron]
        before, record = self.problem.layers[layer], self.layers[layer]
        weights, bias = {
            "w": (before.weights, before.bias),
            "grad": (record.weight_gradient, record.bias_gradient),
            "new": (record.new_weights, record.new_bias),
        }[kind]
        if source == BIAS and layer >= 0 and bias is not None:
            return bias[i] if isinstance(bias, tuple) else bias
        source_layer, j = self.problem.places[source]
        if source_layer != layer - 1:
            raise KeyError
        return weights[i][j]

    def quantities(self) -> Iterator[Quantity]:
        """In the order of working: forward, the loss, each δ going backward, gradients, updates."""
        problem = self.problem
        layers = list(zip(problem.layers, problem.names[1:], strict=True))
        for sample in problem.samples:
            for layer, names in layers:
                forward = [Quantity(kind, name, "", sample) for name in names for kind in "za"]
                # Softmax needs every z before it can give any a.
                yield from forward[::2] + forward[1::2] if layer.activation is softmax else forward
        yield from (Quantity("loss", sample=sample) for sample in problem.samples if sample)
        yield Quantity("loss")
        for sample in problem.samples:
            for _, names in reversed(layers):
                yield from (Quantity("delta", name, "", sample) for name in names)
        for kind in ("grad", "new"):
            for _, names in reversed(layers):
                for name in names:
                    sources = self.sources_of(name, once=True)
                    yield from (Quantity(kind, name, source) for source in sources)

    def sources_of(self, neuron: str, *, once: bool = False) -> tuple[str, ...]:
        """What feeds a neuron, bias last. With `once`, only the first neuron has a shared bias."""
        layer, i = self.problem.places[neuron]
        parameters = self.problem.layers[layer]
        has_bias = parameters.bias is not None and not (once and parameters.shares_bias and i > 0)
        return self.problem.names[layer] + ((BIAS,) if has_bias else ())

    def parameter(self, kind: str, neuron: str, source: str) -> Quantity:
        """A parameter's quantity. A shared bias goes by its layer's first neuron."""
        layer, _ = self.problem.places[neuron]
        shared = source == BIAS and self.problem.layers[layer].shares_bias
        return Quantity(kind, self.problem.names[layer + 1][0] if shared else neuron, source)

    def swept_network(self, sample: int = 0) -> Network:
        """The scalar graph before the update, holding one sample's values, slopes and gradients."""
        if sample not in self._swept:
            network, row = self.problem.network(), max(sample - 1, 0)
            network.backpropagate(self.problem.inputs[row], self.problem.targets[row])
            self._swept[sample] = network
        return self._swept[sample]

    @cached_property
    def _swept(self) -> dict[int, Network]:
        return {}

    def to_json(self) -> dict[str, Any]:
        """What `micrograd-net step --json` prints, ready for `json.dumps`."""
        problem = self.problem
        shown = ["z", "a", "delta", "weight_gradient", "bias_gradient", "new_weights", "new_bias"]
        result: dict[str, Any] = {
            "conventions": {
                "loss": problem.loss.name,
                "learning_rate": problem.learning_rate,
                "batch": problem.batch,
                "delta": problem.delta,
            },
            "loss": self.loss,
            "loss_after": self.loss_after,
            "sample_losses": list(self.sample_losses),
            "layers": [
                {"neurons": list(names), **{key: _listed(getattr(record, key)) for key in shown}}
                for names, record in zip(problem.names[1:], self.layers, strict=True)
            ],
        }

        if made := self.mistake:
            result["mistake"], result["variant"] = made.name, made.variant
            result["first_difference"] = str(made.first_difference)
            result["right"] = made.right.to_json()
        return result

    def __repr__(self) -> str:
        mistake = f", mistake={self.mistake.name}" if self.mistake else ""
        return (
            f"Step({self.problem.shape}, loss={self.loss}, loss_after={self.loss_after}{mistake})"
        )

    def _repr_svg_(self) -> str:
        from micrograd_net_viz import draw

        return draw(self)._repr_svg_()


def take_step(source: ProblemSource = DEFAULT_EXAMPLE, **changes: Any) -> Step:
    """Work one training step on the scalar graph. Takes what `load_problem` takes.

    A network passed in is left as it was; `Network.train_step` is what changes one.
    """
    problem = load_problem(source, **changes)
    with in_file(source):
        return record_step(problem, problem.network())


def record_step(problem: Problem, network: Network) -> Step:
    """Take the problem's step on `network`, which holds its weights, and write everything down."""
    losses: list[float] = []
    readings: list[list[tuple[Vector, ...]]] = [[] for _ in network.layers]

    def read_sample() -> None:
        losses.append(network.loss_node.value)
        for layer, rows in zip(network.layers, readings, strict=True):
            rows.append(_read(layer, problem, problem.is_fused and layer is network.layers[-1]))

    loss, gradients = network.batch_gradients(
        problem.inputs, problem.targets, problem.batch, read_sample
    )
    network.update(gradients, problem.learning_rate)
    if not all(isfinite(parameter.value) for parameter in network.parameters):
        raise DomainError("learning_rate: it is so large that a new weight overflows.")

    layers = []
    for rows, grad, new in zip(
        readings, network.snapshot(gradients), network.snapshot(), strict=True
    ):
        z, a, slope, grad_a, delta = zip(*rows, strict=True)
        parameters = grad.weights, grad.bias, new.weights, new.bias
        layers.append(LayerRecord(z, a, slope, grad_a, delta, *parameters))
    return Step(problem, tuple(layers), tuple(losses), loss, _loss_after(problem, network))


def _read(layer: Layer, problem: Problem, fused: bool) -> tuple[Vector, ...]:
    """z, a, f′(z), ∂L/∂a and δ, as the last sweeps left them."""
    neurons, sign = layer.neurons, -1 if problem.delta == "error" else 1
    has_slope = not fused and layer.activation is not softmax
    return (
        tuple(neuron.z.value for neuron in neurons),
        tuple(neuron.a.value for neuron in neurons),
        tuple(neuron.a.wires[0].slope for neuron in neurons if has_slope),
        tuple(neuron.a.gradient for neuron in neurons if not fused),
        tuple(sign * neuron.delta + 0.0 for neuron in neurons),  # + 0.0 turns −0.0 into 0.0
    )


def _loss_after(problem: Problem, updated: Network) -> float | None:
    try:
        total = sum(map(updated.forward, problem.inputs, problem.targets))
    except DomainError:
        return None
    loss = total / len(problem.inputs) if problem.batch == "mean" else total
    return loss if isfinite(loss) else None


def _listed(value: object) -> object:
    return [_listed(entry) for entry in value] if isinstance(value, tuple) else value
