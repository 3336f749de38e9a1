"""The scalar nodes inside one neuron, read off the graph for one sample."""

from dataclasses import dataclass

from micrograd_net.graph.node import Node, Wire
from micrograd_net.network.quantities import BIAS, Quantity
from micrograd_net.network.step import Step
from micrograd_net.rules.softmax import softmax
from micrograd_net.teaching.frames import Frame
from micrograd_net.teaching.lines import Formula, Line, Term, fill, summed
from micrograd_net.teaching.working import Working

MOST_INPUTS = 5
MOST_ARRIVALS = 4


@dataclass(frozen=True)
class Scalar:
    """A node, with the slope on the wire that leaves it towards the neuron's output."""

    value: Term
    slope: Term
    gradient: Term  # what that wire brings back


@dataclass(frozen=True)
class Branch:
    """An input and its weight, and their product."""

    source: str
    x: Scalar
    w: Scalar
    p: Scalar


class Inside:
    """Gradients here are of one sample's loss, and only the share through this neuron."""

    def __init__(self, step: Step, name: str, sample: int) -> None:
        problem, network = step.problem, step.swept_network(sample)
        self.step, self.name, self.sample = step, name, sample
        self.working = Working(step, longest_sum=4)
        self.depth, i = problem.places[name]
        self.layer = network.layers[self.depth]
        self.neuron = neuron = self.layer.neurons[i]
        self.is_output = self.depth == len(network.layers) - 1
        self.is_fused = self.is_output and problem.is_fused

        self.z, self.a = self.recorded("z", "z"), self.recorded("a", "a")
        self.grad_z = Term("grad_z", "∂L/∂z", neuron.z.gradient)
        self.delta = self.recorded("delta", "δ")
        self.grad_a = None if self.is_fused else self.recorded("grad_a", "∂L/∂a")

        by_size = sorted(range(len(neuron.weights)), key=lambda j: -abs(neuron.weights[j].gradient))
        kept = sorted(by_size if len(by_size) <= MOST_INPUTS else by_size[: MOST_INPUTS - 1])
        self.branches = [self._branch(j, problem.names[self.depth][j]) for j in kept]
        self.path = self.branches[kept.index(by_size[0])]  # the largest gradient tells the most
        self.left_out = len(by_size) - len(kept)
        rest = sum(neuron.products[j].value for j in by_size[len(kept) :])
        self.rest = Term("rest", "other products", rest)

        bias = str(step.parameter("w", name, BIAS))
        self.bias = _scalar(neuron.z.wires[-1], bias, "b", "z") if neuron.bias else None

        # The wire that leaves z, and for softmax what comes back along the others.
        onward = network.loss_node if self.is_fused else neuron.a
        wire = next(wire for wire in onward.wires if wire.source is neuron.z)
        self.slope = Term("slope", "∂L/∂z" if self.is_fused else "∂a/∂z", wire.slope)
        self.via_others = None
        if self.layer.activation is softmax and not self.is_fused and len(self.layer.neurons) > 1:
            others = sum(a.wires[i].share for a in self.layer.outputs if a is not neuron.a)
            self.via_others = Term("via_others", "via the other a", others)

        following = [] if self.is_output else network.layers[self.depth + 1].neurons
        self.feeds = len(following)
        self.arrivals = [
            (
                after.name,
                Term(f"w.{after.name}.{name}", "w", after.weights[i].value),
                Term(f"grad_z.{after.name}", "∂L/∂z", after.delta),
            )
            for after in sorted(following, key=lambda n: -abs(n.products[i].wires[1].share))
        ][:MOST_ARRIVALS]
        self.arrivals.sort(key=lambda arrival: problem.places[arrival[0]])

    def recorded(self, kind: str, symbol: str) -> Term:
        quantity = Quantity(kind, "" if kind == "loss" else self.name, sample=self.sample)
        return Term(str(quantity), symbol, self.step[quantity])

    def _branch(self, j: int, source: str) -> Branch:
        product: Node = self.neuron.products[j]
        from_weight, from_input = product.wires
        x, p = source if self.depth == 0 else f"a[{source}]", f"p{j + 1}"
        return Branch(
            source,
            _scalar(from_input, str(Quantity("a", source, sample=self.sample)), x, p),
            _scalar(from_weight, f"w.{self.name}.{source}", f"w{j + 1}", p),
            _scalar(self.neuron.z.wires[j], f"p.{source}", p, "z"),
        )

    def chain_rule(self) -> Line:
        """One path from the loss to a weight, multiplied out."""
        tail = (" · ", self.path.p.slope, " · ", self.path.w.slope)
        to_z = self._to_z()
        return Line(
            self.path.w.gradient, (*(fill("({f})", f=to_z) if self.via_others else to_z), *tail)
        )

    def _to_z(self) -> Formula:
        if not self.grad_a:
            return (self.slope,)
        others = (" + ", self.via_others) if self.via_others else ()
        return (self.grad_a, " · ", self.slope, *others)

    def frames(self) -> list[Frame]:
        branches, bias = self.branches, [self.bias] if self.bias else []
        summands = [b.p.value for b in branches] + [self.rest] * bool(self.left_out)
        z = Line(self.z, summed(summands + [b.value for b in bias], lambda term: (term,), None))
        products = [Line(b.p.value, (b.w.value, " · ", b.x.value)) for b in branches]
        leaves = [(leaf, b.p) for b in branches for leaf in (b.w, b.x)]
        into_z = [b.p for b in branches] + bias

        frames = [
            Frame(
                "Forward",
                "the products",
                products,
                ["rest", *(s.slope.quantity for s, _ in leaves)],
            ),
            Frame("Forward", "their sum", [z], [s.slope.quantity for s in into_z]),
            Frame(
                "Forward",
                "the activation",
                [self.working.line(self.a.quantity)],
                ["slope"] * (not self.is_fused),
            ),
        ]
        if self.grad_a:
            arrive = [term.quantity for _, _, term in self.arrivals]
            frames.append(
                Frame("Backward", "what arrives", [self.working.line(self.grad_a.quantity)], arrive)
            )
            to_z = Line(self.grad_z, self._to_z())
        else:
            to_z = Line(self.grad_z, (self.a, " − ", self.recorded("y", "y")), "the slopes cancel")
            loss = self.working.line(self.recorded("loss", "L").quantity)
            frames.append(Frame("Loss", "", [loss]))
        return [
            *frames,
            Frame(
                "Backward",
                "through the activation",
                [to_z],
                [self.delta.quantity, "via_others", "slope"],
            ),
            Frame(
                "Backward",
                "through the sum",
                [Line(s.gradient, (self.grad_z, " · ", s.slope)) for s in into_z],
            ),
            Frame(
                "Backward",
                "through the products",
                [Line(s.gradient, (p.gradient, " · ", s.slope)) for s, p in leaves],
            ),
        ]


def _scalar(wire: Wire, quantity: str, symbol: str, target: str) -> Scalar:
    return Scalar(
        Term(quantity, symbol, wire.source.value),
        Term(f"slope.{quantity}", f"∂{target}/∂{symbol}", wire.slope),
        Term(f"share.{quantity}", f"∂L/∂{symbol}", wire.share),
    )
