"""The legend of the network picture, in this network's own formulas."""

import re

from micrograd_net.network.problem import Problem
from micrograd_net.rules.activations import Activation
from micrograd_net.rules.softmax import softmax
from micrograd_net.teaching.conventions import delta_definition
from micrograd_net.teaching.working import negated
from micrograd_net_viz.scene import Panel

_SYMBOLS = {"z": "z", "a": "a", "ŷ": "a", "y": "y", "n": "n"}


def legend(problem: Problem) -> list[Panel]:
    return [
        Panel("1  Forward →", "forward", "forward_fill", _forward(problem), 0.28),
        Panel(
            f"2  ← Backward: {delta_definition(problem)}",
            "backward",
            "backward_fill",
            _backward(problem),
            0.46,
        ),
        Panel("3  Update", "ink", "panel", _update(problem), 0.26),
    ]


def _forward(problem: Problem) -> list[str]:
    has_bias = any(layer.bias is not None for layer in problem.layers)
    formulas = [
        f.formula.format_map(_SYMBOLS) if isinstance(f, Activation) else "softmax(z)"
        for f in dict.fromkeys(layer.activation for layer in problem.layers)
    ]
    return [
        "z = Σ w · input" + " + bias" * has_bias,
        ", then ".join(f"a = {formula}" for formula in formulas[:2]) + ", …" * (len(formulas) > 2),
        f"L = {problem.loss.formula.replace('ŷ', 'a')}",
    ]


def _backward(problem: Problem) -> list[str]:
    *hidden, last = (layer.activation for layer in problem.layers)
    arriving = "({ŷ} − {y})" if problem.is_fused else problem.loss.slope_formula or "∂L/∂a"
    arriving = (negated(arriving) if problem.delta == "error" else arriving).format_map(_SYMBOLS)
    if problem.is_fused:
        lines = [f"output: δ = {arriving[1:-1]}, as the slopes in the dashed box cancel"]
    else:
        through = "softmax’s Jacobian" if last is softmax else f"{last.symbol}′(z)"
        lines = [f"output: δ = {arriving} · {through}"]
    if hidden:
        through = f"{hidden[0].symbol}′(z)" if len(set(hidden)) == 1 else "f′(z)"
        through = "softmax’s Jacobian" if set(hidden) == {softmax} else through
        lines.append(f"hidden: δ = (Σ w · δ of the next layer) · {through}")
    used = dict.fromkeys(hidden if problem.is_fused else [*hidden, last])
    slopes = [
        _slope(f)
        for f in used
        if isinstance(f, Activation) and (f.slope_formula or f.slope_in_words)
    ]
    slopes += ["∂aᵢ/∂zⱼ = aᵢ(1 − aᵢ) if i = j, else −aᵢaⱼ"] * (softmax in used)
    return lines + [";   ".join(slopes)] * bool(slopes)


def _slope(activation: Activation) -> str:
    formula = activation.slope_formula.format_map(_SYMBOLS)
    formula = re.sub(r"^\(((?:[^()]|\([^()]*\))*)\)$", r"\1", formula)  # if it is all in brackets
    return f"{activation.symbol}′(z) = {formula or activation.slope_in_words}"


def _update(problem: Problem) -> list[str]:
    product = "−δ · input" if problem.delta == "error" else "δ · input"
    if len(problem.inputs) > 1:
        product = f"batch {problem.batch} of {product}"
    return [f"∂L/∂w = {product}", "new w = w − η · ∂L/∂w"]
