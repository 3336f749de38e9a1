"""The same step in matrix notation. Vectors are columns, and ⁽²⁾ is a layer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from micrograd_net.network.parameters import Bias, Matrix, Vector
from micrograd_net.network.step import Step
from micrograd_net.rules.activations import Activation
from micrograd_net.teaching.notation import exact, superscript

MOST_SAMPLES = 4
MOST_LAYERS = 12


class Equation(NamedTuple):
    formula: str  # in the notation, with its left-hand side
    operands: Sequence[str | Matrix]  # the right-hand side with the numbers put in
    result: Matrix


def matrix_form(step: Step, sample: int | None = None) -> dict[str, list[Equation]]:
    """Equations under their headings. A long batch or a deep network is cut to its ends."""
    problem = step.problem
    chosen = problem.samples[:MOST_SAMPLES] if sample is None else [problem.sample_numbered(sample)]
    layers = list(range(len(problem.layers)))
    if len(layers) > MOST_LAYERS:
        layers = layers[: MOST_LAYERS // 2] + layers[-MOST_LAYERS // 2 :]
    sections = {}
    for phase, equations, order in [
        ("Forward", _forward, layers),
        ("Backward", _backward, layers[::-1]),
    ]:
        for number in chosen:
            heading = f"{phase}, sample {number} of {len(problem.inputs)}" if number else phase
            sections[heading] = [e for k in order for e in equations(step, k, max(number - 1, 0))]
    sections["Gradients"] = [e for k in layers[::-1] for e in _gradients(step, k)]
    sections["Update"] = [e for k in layers[::-1] for e in _updates(step, k)]
    return sections


def _column(values: Vector | Bias) -> Matrix:
    return tuple((v,) for v in values) if isinstance(values, tuple) else ((values or 0.0,),)


def _transposed(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def _input_of(step: Step, k: int) -> tuple[str, Matrix]:
    """The symbol for what feeds layer k, and its values with one row per sample."""
    return (f"a{superscript(k)}", step.layers[k - 1].a) if k else ("x", step.problem.inputs)


def _forward(step: Step, k: int, row: int) -> Iterator[Equation]:
    layer, record, mark = step.problem.layers[k], step.layers[k], superscript(k + 1)
    source, values = _input_of(step, k)
    formula, z = f"z{mark} = W{mark} {source}", _column(record.z[row])
    operands: list[str | Matrix] = [layer.weights, _column(values[row])]
    if layer.bias is not None:
        formula += f" + b{mark}"
        operands += ["+", _column(layer.biases * (layer.size if layer.shares_bias else 1))]
    yield Equation(formula, operands, z)
    yield Equation(f"a{mark} = {layer.activation.symbol}(z{mark})", [], _column(record.a[row]))


def _backward(step: Step, k: int, row: int) -> Iterator[Equation]:
    problem, record, mark = step.problem, step.layers[k], superscript(k + 1)
    activation, delta = problem.layers[k].activation, _column(record.delta[row])
    minus = ["−"] * (problem.delta == "error")
    is_output = k == len(step.layers) - 1
    if is_output and problem.is_fused:
        terms = [(f"a{mark}", _column(record.a[row])), ("y", _column(problem.targets[row]))]
        (first, left), (second, right) = terms[::-1] if minus else terms
        yield Equation(f"δ{mark} = {first} − {second}", [left, "−", right], delta)
        return

    arriving: list[str | Matrix]
    if is_output:
        grad_a, operands = _column(record.grad_a[row]), {"ŷ": f"a{mark}", "y": "y"}
        slope = problem.loss.slope_formula.format(n=len(grad_a), **operands)
        by_element = f" = {slope.replace(' / ', ' ⊘ ')}" * bool(slope)
        yield Equation(f"∂L/∂a{mark}{by_element}", [], grad_a)
        symbols, arriving = "".join(minus) + f"∂L/∂a{mark}", [*minus, grad_a]
    else:
        after = superscript(k + 2)
        symbols = f"(W{after})ᵀ δ{after}"
        arriving = [
            _transposed(problem.layers[k + 1].weights),
            _column(step.layers[k + 1].delta[row]),
        ]

    if isinstance(activation, Activation):
        formula = f"δ{mark} = ({symbols}) ⊙ {activation.symbol}′(z{mark})"
        yield Equation(formula, ["(", *arriving, ")", "⊙", _column(record.slope[row])], delta)
    else:
        outputs = step.swept_network(problem.samples[row]).layers[k].outputs
        jacobian = tuple(tuple(wire.slope for wire in a.wires) for a in outputs)
        yield Equation(f"J{mark} = diag(a{mark}) − a{mark} (a{mark})ᵀ", [], jacobian)
        yield Equation(f"δ{mark} = J{mark} ({symbols})", [jacobian, "(", *arriving, ")"], delta)


def _gradients(step: Step, k: int) -> Iterator[Equation]:
    problem, record, mark = step.problem, step.layers[k], superscript(k + 1)
    source, values = _input_of(step, k)
    samples = len(problem.inputs)
    factor = "−" * (problem.delta == "error")
    factor += f"(1/{samples}) " * (samples > 1 and problem.batch == "mean")
    over_batch, deltas = "Σ[samples] " * (samples > 1), _transposed(record.delta)
    formula = f"∂L/∂W{mark} = {factor}{over_batch}δ{mark} " + (f"({source})ᵀ" if k else "xᵀ")
    yield Equation(formula, [factor, deltas, values], record.weight_gradient)
    if record.bias_gradient is not None:
        over_layer = "Σ[neurons] " * problem.layers[k].shares_bias
        formula = f"∂L/∂b{mark} = {factor}{over_batch}{over_layer}δ{mark}"
        yield Equation(formula, [], _column(record.bias_gradient))


def _updates(step: Step, k: int) -> Iterator[Equation]:
    layer, record, mark = step.problem.layers[k], step.layers[k], superscript(k + 1)
    changes = [("W", layer.weights, record.weight_gradient, record.new_weights)]
    if layer.bias is not None and layer.train_bias:
        changes.append(
            ("b", _column(layer.bias), _column(record.bias_gradient), _column(record.new_bias))
        )
    rate = f"{exact(step.problem.learning_rate)} ×"
    for name, old, gradient, new in changes:
        formula = f"new {name}{mark} = {name}{mark} − η ∂L/∂{name}{mark}"
        yield Equation(formula, [old, "−", rate, gradient], new)
