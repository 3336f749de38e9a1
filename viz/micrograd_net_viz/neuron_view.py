"""Inside one neuron: a card for each scalar node, and the local derivative on each wire."""

from micrograd_net.network.step import Step
from micrograd_net.rules.activations import Activation
from micrograd_net.teaching.comparison import first_difference
from micrograd_net.teaching.inside import Inside, Scalar
from micrograd_net.teaching.lines import Line, Term
from micrograd_net.teaching.notation import NumberFormat, pretty
from micrograd_net_viz.cards import Card, Cell, caption, header, match_columns
from micrograd_net_viz.engine import text_width
from micrograd_net_viz.scene import (
    MARGIN,
    WIDTH,
    Panel,
    Point,
    Scene,
    Text,
    Wire,
    curve,
    shortened,
    straight,
)
from micrograd_net_viz.surround import TITLE_BOTTOM, footer_top, title_marks
from micrograd_net_viz.theme import SMALLEST_TEXT


def neuron_scene(step: Step, name: str, sample: int, numbers: NumberFormat) -> Scene:
    inside, problem = Inside(step.right, name, sample), step.problem
    title = f"Inside neuron {pretty(name)}"
    if label := problem.labels.get(name):
        title += f" ({label})"
    scene = Scene(title, [_legend(inside, numbers)], frames=lambda by: inside.frames())
    subtitle = (
        "Values flow right. Gradients flow left, multiplied by the local derivative on each wire."
    )
    if step.mistake:
        delta = inside.delta.quantity
        subtitle = (
            f"These are the right numbers. With the mistake {step.mistake.name}, "
            f"δ here is {numbers.fixed(step[delta])}. {pretty(first_difference(step, numbers))}"
        )
    if sample:
        subtitle += f" Sample {sample} of {len(problem.inputs):,}, and its own loss."
    scene.add(
        *title_marks(f"{title}: {problem.title or 'the chain rule, one wire at a time'}", subtitle)
    )

    top, bottom = TITLE_BOTTOM + 14, footer_top(scene) - 14
    sizes = (28, 26, 24, 22, 20, SMALLEST_TEXT)
    for size, terse in [*((size, False) for size in sizes), (SMALLEST_TEXT, True)]:
        layout = _Layout(inside, numbers, size, terse)
        if layout.spare_width >= 0 and layout.height <= bottom - top:
            break
    layout.draw(scene, top, bottom)
    return scene


def _legend(inside: Inside, numbers: NumberFormat) -> Panel:
    def written(line: Line) -> str:
        return pretty(" = ".join(line.sides(numbers)))

    notes = []
    if len(inside.layer.neurons) > 1:
        shared = " and a shared bias" * inside.layer.shares_bias
        notes.append(
            f"* Only this neuron’s share: the inputs{shared} also feed the rest of the layer."
        )
    if inside.left_out:
        notes.append(f"Left out: {inside.left_out:,} inputs whose weights have smaller gradients.")
    if inside.is_fused:
        notes.append("In the fused box the slopes cancel, leaving ∂L/∂z = a − y.")
    lines = [written(inside.chain_rule()), "  ".join(notes)]
    return Panel("The thick path, multiplied out", "backward", "backward_fill", lines)


class _Layout:
    """Four columns of cards: inputs and weights, products, the sum, and the activation."""

    def __init__(self, inside: Inside, numbers: NumberFormat, size: int, terse: bool) -> None:
        self.inside, self.numbers, self.size, self.terse = inside, numbers, size, terse
        branches, star = inside.branches, " *" * (len(inside.layer.neurons) > 1)
        labels = inside.step.problem.labels

        def input_name(source: str, symbol: str) -> str:
            label = shortened(labels.get(source, ""), size, 8 * size, bold=True)
            return f"{pretty(symbol)} {label}" if label else f"input {pretty(symbol)}"

        self.inputs = [
            self._leaf(input_name(b.source, b.x.value.symbol), b.x, star) for b in branches
        ]
        self.weights = [self._leaf(f"weight {pretty(b.w.value.symbol)}", b.w) for b in branches]
        self.products = [
            self._node(
                f"{b.p.value.symbol} = {b.w.value.symbol} × {b.x.value.symbol}",
                b.p.value,
                b.p.gradient,
            )
            for b in branches
        ]
        self.extras: list[tuple[Card, Scalar | None]] = []
        if inside.left_out:
            title = header(f"{inside.left_out:,} more products")
            self.extras.append((Card([[title], self._value("sum", inside.rest)], size), None))
        if inside.bias:
            shared = star * inside.layer.shares_bias
            self.extras.append((self._leaf("bias b", inside.bias, shared), inside.bias))
        match_columns(self.inputs + self.weights)
        match_columns(self.products + [card for card, _ in self.extras])

        self.sum, self.output = self._sum(), self._output()
        self.arriving = self._arriving()
        leaves = [scalar.slope for b in branches for scalar in (b.x, b.w)]
        self.gaps = [
            max(map(self._label_width, leaves)) + 2.6 * size,
            max(self._label_width(b.p.slope) for b in branches) + 3.6 * size,
            self._label_width(inside.slope) + 1.6 * size,
        ]
        self.widths = [
            self.inputs[0].width,
            self.products[0].width,
            self.sum.width,
            self.output.width,
        ]
        self.spare_width = WIDTH - 2 * MARGIN - sum(self.widths) - sum(self.gaps)
        pairs = len(branches) * (2 * self.inputs[0].height + 0.7 * size)
        self.height = pairs + sum(card.height + 0.4 * size for card, _ in self.extras)
        below = self.arriving.height + 2 * size if self.arriving else 0
        self.height = max(self.height, 1.6 * (self.output.height / 2 + below))

    def _value(self, label: str, term: Term) -> list[Cell]:
        number = Cell(self.numbers.fixed(term.value), "forward", quantity=term.quantity)
        return [caption(label, "forward"), number]

    def _gradient(self, term: Term, label: str = "") -> list[Cell]:
        text = self.numbers.fixed(term.value)
        number = Cell(text, "backward", True, fill="backward_fill", quantity=term.quantity)
        return [caption(pretty(label or term.symbol), "backward", "backward_fill"), number]

    def _leaf(self, title: str, scalar: Scalar, star: str = "") -> Card:
        top = [header(title, fill=None, align="left"), self._value("", scalar.value)[1]]
        return Card(
            [top, self._gradient(scalar.gradient, scalar.gradient.symbol + star)], self.size
        )

    def _node(self, title: str, value: Term, gradient: Term, *more: list[Cell]) -> Card:
        rows = [[header(pretty(title))], self._value("value", value), self._gradient(gradient)]
        return Card([*rows, *more], self.size)

    def _sum(self) -> Card:
        inside = self.inside
        sign = "−" * (inside.step.problem.delta == "error")
        more = [self._gradient(inside.delta, f"δ = {sign}∂L/∂z")]
        card = self._node("z = Σ p" + " + b" * bool(inside.bias), inside.z, inside.grad_z, *more)
        return card if sign else Card([*card.rows[:2], *more], self.size)

    def _output(self) -> Card:
        inside, activation = self.inside, self.inside.layer.activation
        formula = (
            activation.formula.format(z="z") if isinstance(activation, Activation) else "softmax(z)"
        )
        if inside.grad_a:
            return self._node(f"a = {formula}", inside.a, inside.grad_a)
        loss = inside.step.problem.loss.name.replace("_", " ")
        rows = [
            [header(f"a = {formula}, fused")],
            [header(f"with {loss}")],
            self._value("a", inside.a),
        ]
        rows += [
            self._value(s, inside.recorded(k, s))
            for k, s in [("y", "target y"), ("loss", "loss L")]
        ]
        return Card(rows, self.size)

    def _arriving(self) -> Card | None:
        """Where ∂L/∂a comes from."""
        inside = self.inside
        if not inside.grad_a:
            return None
        if inside.is_output:
            slope = inside.step.problem.loss.slope_formula or "∂L/∂a"
            formula = slope.format(**{"ŷ": "a", "y": "y", "n": len(inside.layer.neurons)})
            rows = [[header("From the loss")], self._value("target y", inside.recorded("y", "y"))]
            return Card([*rows, self._gradient(inside.grad_a, formula)], self.size)
        rows = [[header("From the next layer: Σ w × ∂L/∂z")]]
        for name, weight, gradient in inside.arrivals:
            w = Cell(self.numbers.fixed(weight.value), quantity=weight.quantity)
            rows.append([caption(pretty(name)), w, Cell("×"), self._gradient(gradient)[1]])
        if more := inside.feeds - len(inside.arrivals):
            rows.append([caption(f"and {more:,} smaller terms")])
        return Card(rows, self.size)

    def _label(self, slope: Term) -> tuple[str, str]:
        number = "1" if slope.symbol.startswith("∂z/") else self.numbers.fixed(slope.value)
        return "" if self.terse else f"{pretty(slope.symbol)} =", number

    def _label_width(self, slope: Term) -> float:
        return text_width(" ".join(self._label(slope)), self.size, bold=True)

    def draw(self, scene: Scene, top: float, bottom: float) -> None:
        inside, size = self.inside, self.size
        lefts = [float(MARGIN)]
        for width, gap in zip(self.widths, self.gaps, strict=False):
            lefts.append(lefts[-1] + width + gap + self.spare_width / 3)
        leaf, apart = self.inputs[0].height, 0.3 * size
        stack = len(inside.branches) * (2 * leaf + apart) + sum(c.height for c, _ in self.extras)
        between = (bottom - top - stack) / (len(inside.branches) + len(self.extras))
        y = top + between / 2
        into_sum: list[tuple[Point, Scalar | None]] = []
        for branch, *cards, product in zip(
            inside.branches, self.inputs, self.weights, self.products, strict=True
        ):
            middle = y + leaf + apart / 2
            for i, (card, scalar) in enumerate(zip(cards, (branch.x, branch.w), strict=True)):
                card_top = y + i * (leaf + apart)
                scene.add(*card.marks(lefts[0], card_top))
                start = lefts[0] + card.width, card_top + 0.62 * leaf
                end = lefts[1], middle + (i - 0.5) * size
                used = [branch.p.value.quantity, scalar.gradient.quantity]
                self._wire(scene, start, end, scalar.slope, scalar is inside.path.w, used)
            scene.add(*product.marks(lefts[1], middle - product.height / 2))
            into_sum.append(((lefts[1] + product.width, middle), branch.p))
            y += 2 * leaf + apart + between
        for card, extra in self.extras:
            scene.add(*card.marks(lefts[1], y))
            into_sum.append(((lefts[1] + card.width, y + 0.62 * card.height), extra))
            y += card.height + between

        below = self.output.height / 2 + (self.arriving.height + 2 * size if self.arriving else 0)
        level = min((top + bottom) / 2, bottom - below)
        for i, (start, source) in enumerate(into_sum):
            end = lefts[2], level + ((i + 1) / (len(into_sum) + 1) - 0.5) * self.sum.height
            used = [inside.z.quantity, *([source.gradient.quantity] if source else [])]
            self._wire(
                scene, start, end, source.slope if source else None, source is inside.path.p, used
            )
        scene.add(*self.sum.marks(lefts[2], level - self.sum.height / 2, outline="backward"))
        scene.add(*self.output.marks(lefts[3], level - self.output.height / 2))
        start, used = (lefts[2] + self.sum.width, level), [inside.a.quantity, "grad_z"]
        self._wire(scene, start, (lefts[3], level), inside.slope, True, used)
        self._draw_arrivals(scene, lefts, level)

    def _draw_arrivals(self, scene: Scene, lefts: list[float], level: float) -> None:
        inside, rise = self.inside, 2 * self.size
        if self.arriving and inside.grad_a:
            x, y = lefts[3] + self.output.width / 2, level + self.output.height / 2
            scene.add(*self.arriving.marks(WIDTH - MARGIN - self.arriving.width, y + rise))
            line = straight((x, y + rise), (x, y + 12))
            scene.add(Wire(line, "backward", 2.5, (x, y), True, lit_by=[inside.grad_a.quantity]))
        if inside.via_others:
            rows = [[header("Softmax: z moves every a")], self._gradient(inside.via_others)]
            card, x, y = (
                Card(rows, self.size),
                lefts[2] + self.sum.width / 2,
                level - self.sum.height / 2,
            )
            scene.add(*card.marks(lefts[2], y - rise - card.height))
            line = straight((x, y - rise), (x, y - 12))
            scene.add(Wire(line, "backward", 2.5, (x, y), True, lit_by=["grad_z"]))

    def _wire(
        self,
        scene: Scene,
        start: Point,
        end: Point,
        slope: Term | None,
        thick: bool,
        used: list[str],
    ) -> None:
        """Level under its label, then a bend to its target."""
        bend = max(
            end[0] - 5 * self.size, start[0] + self._label_width(slope) + self.size if slope else 0
        )
        points = (
            straight(start, (bend, start[1])) + curve((bend, start[1]), (end[0] - 12, end[1]))[1:]
        )
        scene.add(
            Wire(points, "backward" if thick else "line", 4.5 if thick else 1.8, end, lit_by=used)
        )
        if slope:
            symbol, number = self._label(slope)
            x, y = start[0] + 0.5 * self.size, start[1] - 0.85 * self.size
            if symbol:
                scene.add(Text(x, y, symbol, self.size, "backward", thick))
                x += text_width(symbol + " ", self.size, thick)
            scene.add(
                Text(x, y, number, self.size, "backward", thick, slope.quantity, slope.quantity)
            )
