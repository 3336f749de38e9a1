"""Neurons and layers, wired from scalar nodes."""

from collections.abc import Sequence

from micrograd_net.graph.node import Node
from micrograd_net.network.parameters import LayerParameters
from micrograd_net.rules.arithmetic import multiply, total
from micrograd_net.rules.softmax import Softmax, SoftmaxOutput


class Neuron:
    """inputs and weights → products → their sum z, with the bias → the activation a."""

    a: Node  # wired by the layer, because softmax needs the z of every neuron

    def __init__(
        self, name: str, inputs: Sequence[Node], weights: Sequence[float], bias: Node | None
    ) -> None:
        self.name = name
        self.bias = bias
        self.weights = [Node(weight) for weight in weights]
        self.products = [
            Node(rule=multiply, sources=(weight, x))
            for weight, x in zip(self.weights, inputs, strict=True)
        ]
        terms = [*self.products, bias] if bias else self.products
        self.z = Node(name=f"z.{name}", rule=total, sources=terms)

    @property
    def delta(self) -> float:
        """δ = ∂L/∂z is nothing more than the gradient at the sum."""
        return self.z.gradient


class Layer:
    """Neurons that read the same inputs and use the same activation."""

    def __init__(
        self, names: Sequence[str], inputs: Sequence[Node], start: LayerParameters
    ) -> None:
        self.activation = start.activation
        self.train_bias = start.train_bias
        self.shares_bias = start.shares_bias

        # A shared bias is one node with a wire to every neuron, so its gradient is their sum.
        self.biases = [Node(bias) for bias in start.biases]
        self.neurons = [
            Neuron(name, inputs, start.weights[i], self._bias_of(i)) for i, name in enumerate(names)
        ]

        every_z = [neuron.z for neuron in self.neurons]
        for i, neuron in enumerate(self.neurons):
            if isinstance(self.activation, Softmax):
                neuron.a = Node.of(SoftmaxOutput(i), *every_z, name=f"a.{neuron.name}")
            else:
                neuron.a = Node.of(self.activation, neuron.z, name=f"a.{neuron.name}")

    def _bias_of(self, i: int) -> Node | None:
        return self.biases[0 if self.shares_bias else i] if self.biases else None

    @property
    def weights(self) -> list[Node]:
        return [weight for neuron in self.neurons for weight in neuron.weights]

    @property
    def outputs(self) -> list[Node]:
        return [neuron.a for neuron in self.neurons]
