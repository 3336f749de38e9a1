"""A network as one scalar graph, and gradient descent on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import isfinite

from micrograd_net.errors import DomainError, at, diverged, expect, one_of
from micrograd_net.graph.node import Node
from micrograd_net.graph.sweeps import Graph
from micrograd_net.memory import collector_paused
from micrograd_net.network import validation
from micrograd_net.network.layer_tables import random_layers
from micrograd_net.network.neuron import Layer
from micrograd_net.network.parameters import LayerParameters, Matrix, Vector, descend
from micrograd_net.network.quantities import neuron_names
from micrograd_net.rules.fused import FUSED
from micrograd_net.rules.losses import Loss, LossRule
from micrograd_net.rules.names import LayerActivation, loss_named

BATCHES = ("mean", "sum")


class Network:
    """Layers of neurons and a loss, wired once into a graph and swept for every sample.

    Get one from `Network.random([2, 3, 2])` or from `load_problem(file).network()`.
    """

    @collector_paused()
    def __init__(self, layers: Sequence[LayerParameters], loss: Loss) -> None:
        expect(layers[0], LayerParameters, "layers; for sizes, use Network.random")
        self.loss = loss
        self.steps_taken = 0
        self.between_sweeps: Callable[[], None] = lambda: None  # where a mistake edits slopes
        input_names, *names = neuron_names([layers[0].fan_in, *(layer.size for layer in layers)])
        self.inputs = [Node(name=name) for name in input_names]

        self.layers: list[Layer] = []
        self.outputs = self.inputs
        for layer_names, start in zip(names, layers, strict=True):
            self.layers.append(Layer(layer_names, self.outputs, start))
            self.outputs = self.layers[-1].outputs

        # A fused loss is wired straight to the last layer's z. No gradient passes through ŷ.
        last = self.layers[-1]
        self.fused = FUSED.get((last.activation, loss))
        self._loss_rule = LossRule(self.fused or loss, targets=())
        feeding = [neuron.z for neuron in last.neurons] if self.fused else self.outputs
        self.loss_node = Node.of(self._loss_rule, *feeding, name="loss")
        self.graph = Graph(self.loss_node, also=self.outputs)

        self.parameters = [node for layer in self.layers for node in layer.weights + layer.biases]
        self._frozen = {b for layer in self.layers if not layer.train_bias for b in layer.biases}

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        activation: str | LayerActivation | Sequence[str | LayerActivation] = "sigmoid",
        loss: str | Loss = "half_squared",
        *,
        init: str = "xavier",
        starting_bias: float | None = 0.0,
        seed: int = 0,
    ) -> Network:
        """A network with seeded random weights. `sizes` starts with the number of inputs.

        `activation` is one for all layers, or a list with one for each. `init` is "gaussian",
        "uniform", "xavier" or "he". With `starting_bias=None` there are no biases.
        """
        each = (
            activation if isinstance(activation, list | tuple) else [activation] * (len(sizes) - 1)
        )
        return cls(random_layers(sizes, each, init, starting_bias, seed), loss_named(loss))

    def forward(self, x: Vector, y: Vector) -> float:
        """The forward sweep for one sample. Returns its loss."""
        self._feed(x)
        self._loss_rule.targets = y
        return self.graph.forward()

    def backpropagate(self, x: Vector, y: Vector) -> float:
        """Both sweeps for one sample, which leave a gradient on every node. Returns its loss."""
        self.forward(x, y)
        self.between_sweeps()
        self.graph.backward()
        return self.loss_node.value

    def batch_gradients(
        self,
        inputs: Matrix,
        targets: Matrix,
        batch: str = "mean",
        after_each_sample: Callable[[], None] = lambda: None,
    ) -> tuple[float, list[float]]:
        """The batch's loss, and its gradient with respect to each of `parameters`."""
        loss, totals = 0.0, list[float]()
        for sample, (x, y) in enumerate(zip(inputs, targets, strict=True), 1):
            with at(f"sample {sample}" if len(inputs) > 1 else "going forward"):
                loss += self.backpropagate(x, y)
            after_each_sample()
            gradients = [parameter.gradient for parameter in self.parameters]
            totals = list(map(float.__add__, totals, gradients)) if totals else gradients
        if batch == "mean" and len(inputs) > 1:
            loss, totals = loss / len(inputs), [total / len(inputs) for total in totals]
        if not (isfinite(loss) and all(map(isfinite, totals))):
            raise DomainError("going backward: a gradient is not a finite number")
        return loss, totals

    def update(self, gradients: Sequence[float], learning_rate: float) -> None:
        """One step of gradient descent, for every parameter that is not frozen."""
        if self._frozen:
            moving = zip(self.parameters, gradients, strict=True)
            gradients = [0.0 if node in self._frozen else gradient for node, gradient in moving]
        descend(self.parameters, gradients, learning_rate)

    def train_step(
        self, inputs: object, targets: object, learning_rate: float, batch: str = "mean"
    ) -> float:
        """Learn from one sample or a list of them. Returns the loss before the update."""
        xs = validation.input_rows(inputs, len(self.inputs))
        last = self.layers[-1].activation
        ys = validation.target_rows(targets, len(xs), len(self.outputs), last, self.loss)
        rate = validation.learning_rate(learning_rate)
        try:
            loss, gradients = self.batch_gradients(xs, ys, one_of("batch", batch, BATCHES))
        except DomainError as error:
            if not self.steps_taken:
                raise
            raise diverged(self.steps_taken + 1, rate, str(error)) from None
        self.update(gradients, rate)
        self.steps_taken += 1
        return loss

    def predict(self, inputs: object) -> list[list[float]]:
        """The outputs ŷ, one row for each sample."""
        rows = []
        for x in validation.input_rows(inputs, len(self.inputs)):
            self._feed(x)
            self._without_loss.forward()
            rows.append([output.value for output in self.outputs])
        return rows

    def snapshot(self, numbers: Iterable[float] | None = None) -> tuple[LayerParameters, ...]:
        """The parameters' values, or any other `numbers` in their order, arranged by layer."""
        remaining = iter([p.value for p in self.parameters] if numbers is None else numbers)

        def take(nodes: Sequence[Node]) -> Vector:
            return tuple([number for _, number in zip(nodes, remaining, strict=False)])

        layers = []
        for layer in self.layers:
            weights = tuple(take(neuron.weights) for neuron in layer.neurons)
            biases = take(layer.biases)
            bias = biases[0] if layer.shares_bias else biases or None
            layers.append(LayerParameters(layer.activation, weights, bias, layer.train_bias))
        return tuple(layers)

    def _feed(self, x: Vector) -> None:
        for node, value in zip(self.inputs, x, strict=True):
            node.value = value

    @cached_property
    def _without_loss(self) -> Graph:
        return Graph(self.outputs[-1], also=self.outputs)

    def __repr__(self) -> str:
        shape = "-".join(map(str, [len(self.inputs), *(len(x.neurons) for x in self.layers)]))
        return f"Network({shape}, {[layer.activation for layer in self.layers]}, {self.loss})"
