"""Wires a graph from text such as `q = x + y; f = q * z`. The text is parsed, never executed."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping

from micrograd_net.errors import InputError, choose, nearest, quoted
from micrograd_net.graph.node import FUNCTIONS, Node
from micrograd_net.graph.sweeps import Graph
from micrograd_net.rules import arithmetic
from micrograd_net.rules.activations import linear

MAX_CHARACTERS = 5_000_000

_NAME = r"[^\W\d²³¹⁰-⁹][^\W²³¹⁰-⁹]*"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<call>{_NAME})\s*\(|(?P<name>{_NAME})|\*\*|\S")
_AS_TYPESET = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "²": "^2", "³": "^3"}
)
_HINTS = {"ln": "The natural logarithm is 'log'.", "softmax": "Softmax needs a whole layer."}

_OPERATORS = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "**": arithmetic.power,
}
_NEGATE = "unary -"
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, _NEGATE: 3, "**": 4}


def differentiate(expression: str | Node, /, **inputs: float) -> Graph:
    """Every value and gradient of typed assignments, or of a node that you wired yourself.

    `differentiate("q = x + y; f = q * z", x=-2, y=5, z=-4).gradients`
    """
    if isinstance(expression, str):
        return parse(expression, inputs).sweep()
    if inputs:
        raise InputError("a wired graph takes its inputs from its nodes, not from keywords.")
    return Graph(expression).sweep()


def parse(text: str, inputs: Mapping[str, float]) -> Graph:
    """The graph of assignments split by `;` or new lines. The last one is the output."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the expression is longer than the limit of {MAX_CHARACTERS:,} characters."
        )
    named = {name: Node(_finite(name, value), name) for name, value in inputs.items()}
    statements = [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]
    if not statements:
        raise InputError("the expression is empty. Try 'f = x * y'.")
    for statement in statements:
        name, equals, formula = (part.strip() for part in statement.partition("="))
        try:
            if not (equals and re.fullmatch(_NAME, name)):
                raise InputError("expected a name, then =, then a formula, as in 'f = x * y'.")
            if name in named:
                raise InputError(f"{quoted(name)} already has a value; assign each name once.")
            node = _wire(formula, named)
        except InputError as error:
            raise InputError(f"in {quoted(statement, 60)}: {error}") from None
        named[name] = (Node.of(linear, node) if node.name else node).named(name)
    return Graph(named[name], also=named.values())


def parse_inputs(assignments: Iterable[str]) -> dict[str, float]:
    """Inputs as typed on the command line, such as `x=-2`."""
    inputs = {}
    for typed in re.sub(r"\s*=\s*", "=", " ".join(assignments)).split():
        name, _, value = typed.translate(_AS_TYPESET).rstrip(",;").partition("=")
        if not (re.fullmatch(_NAME, name) and re.fullmatch(f"[-+]?{_NUMBER}", value)):
            raise InputError(f"{quoted(typed)}: expected a name, =, and a number, as in x=-2.5.")
        if name in inputs:
            raise InputError(f"{quoted(name)} is given twice.")
        inputs[name] = float(value)
    return inputs


def _finite(name: str, value: float) -> float:
    try:
        if math.isfinite(value):
            return value
    except (TypeError, OverflowError):
        pass
    raise InputError(f"{quoted(name)} must be a finite number.")


def _wire(formula: str, named: Mapping[str, Node]) -> Node:
    """The shunting-yard method: an operator waits until all that binds tighter is wired."""
    operands: list[Node] = []
    waiting: list[str] = []  # operators, "(" and calls such as "exp("

    def wire_waiting(down_to: int) -> None:
        while waiting and _PRECEDENCE.get(waiting[-1], 0) >= down_to:
            operands.append(_operate(waiting.pop(), operands))

    wants_operand = True
    for kind, token in _tokens(formula):
        if wants_operand and kind in ("number", "name"):
            operands.append(_operand(kind, token, named))
            wants_operand = False
        elif wants_operand and (kind == "call" or token == "("):
            waiting.append(token if token == "(" else token + "(")
        elif wants_operand and token in ("+", "-"):
            waiting += [_NEGATE] if token == "-" else []
        elif wants_operand:
            raise InputError(f"expected a number or a name, but found {quoted(token)}.")
        elif token in _OPERATORS:
            wire_waiting(_PRECEDENCE[token] + (token == "**"))  # ** groups from the right
            waiting.append(token)
            wants_operand = True
        elif token == ")":
            wire_waiting(1)
            if not waiting:
                raise InputError("a ')' has no '(' to match it.")
            if function := waiting.pop()[:-1]:
                operands.append(operands.pop().through(function))
        else:
            advice = " Write products with *." if kind or token == "(" else ""
            raise InputError(f"expected one of + - * / **, but found {quoted(token)}.{advice}")
    if wants_operand:
        raise InputError("the formula ends too soon.")
    wire_waiting(1)
    if waiting:
        raise InputError("a '(' is never closed.")
    return operands.pop()


def _tokens(formula: str) -> Iterator[tuple[str, str]]:
    for match in _TOKEN.finditer(formula.translate(_AS_TYPESET).replace("^", "**")):
        kind = match.lastgroup or ""
        token = match[kind or 0]
        yield kind, choose("function", token, FUNCTIONS, _HINTS).name if kind == "call" else token


def _operand(kind: str, token: str, named: Mapping[str, Node]) -> Node:
    if kind == "number":
        return Node(_finite(token, float(token)))
    if token not in named:
        advice = nearest(token, list(named)[-1000:])
        raise InputError(
            f"{quoted(token)} has no value.{advice} Give it one, as in {token[:40]}=1."
        )
    return named[token]


def _operate(operator: str, operands: list[Node]) -> Node:
    right = operands.pop()
    if operator == _NEGATE:
        node = -right
    elif operator == "**" and _is_constant(right):
        node = operands.pop() ** right.value
    else:
        node = Node.of(_OPERATORS[operator], operands.pop(), right)
    # Arithmetic on bare numbers is one constant, so that x ** (1/3) is a fixed power.
    if all(_is_constant(wire.source) for wire in node.wires):
        return Node(Graph(node).forward())
    return node


def _is_constant(node: Node) -> bool:
    return not node.rule and not node.name
