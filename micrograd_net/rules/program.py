"""Runs a user's own Python file, and finds the rules in it."""

import inspect
import io
import linecache
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from micrograd_net.errors import InputError, quoted
from micrograd_net.rules.activations import Activation
from micrograd_net.rules.losses import Loss

_MODULE = "users_program"
_UNWRITTEN = (Activation.value, Activation.slope, Loss.value, Loss.slope)


class UserCodeError(InputError):
    """The user's own code raised, or returned the wrong kind of thing."""


class Program:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"{path}: there is no such file.")
        sys.path.insert(0, str(path.parent))  # as `python FILE` would, for its own imports
        try:
            with users_code(str(path)), redirect_stdout(sys.stderr):
                self.names = runpy.run_path(str(path), run_name=_MODULE)
        finally:
            sys.path.remove(str(path.parent))

    def rules(self, required: bool = True) -> dict[str, Activation | Loss]:
        """One rule for each class with `value` and `slope`, and one if the file has them itself."""
        found = {}
        if callable(self.names.get("value")) or callable(self.names.get("slope")):
            found[self.path.stem] = SimpleNamespace(**self.names)
        for name, thing in self.names.items():
            is_own_class = isinstance(thing, type) and thing.__module__ == _MODULE
            if is_own_class and hasattr(thing, "slope"):
                found[name] = thing
        rules = [as_rule(thing, name, str(self.path)) for name, thing in found.items()]
        if required and not rules:
            raise InputError(f"{self.path}: has no rule. Define value(z) and slope(z, a).")
        return {rule.name: rule for rule in rules}


def as_rule(thing: Any, name: str = "", file: str = "") -> Activation | Loss:
    """Anything with `value` and `slope` as a rule whose faults are reported by line.

    `value(z)` makes it an activation, and `value(y_hat, y)` a loss.
    """
    name = name or getattr(thing, "__name__", type(thing).__name__)
    for method in ("value", "slope"):
        function = getattr(thing, method, None)
        if not callable(function) or getattr(function, "__func__", function) in _UNWRITTEN:
            raise InputError(
                f"{file or name}: a rule needs both value and slope; {method} is missing."
            )
    if isinstance(thing, type) and _takes_self(thing):
        with users_code(file):
            thing = thing()
    parameters = inspect.signature(thing.value).parameters.values()
    is_loss = sum(parameter.default is parameter.empty for parameter in parameters) == 2
    members = {key: getattr(thing, key) for key in _DESCRIPTIVE if hasattr(thing, key)}
    if not isinstance(thing, Activation | Loss):
        members = {key: value for key, value in members.items() if key == "needs_probabilities"}
    members |= {
        method: staticmethod(_guarded(getattr(thing, method))) for method in ("value", "slope")
    }
    rule: Activation | Loss = type(name, (Loss if is_loss else Activation,), members)()
    for key, operands in (_LOSS_FORMULAS if is_loss else _ACTIVATION_FORMULAS).items():
        if re.search("[{}]", re.sub(f"{{[{operands}]}}", "", str(getattr(rule, key)))):
            raise InputError(f"{file or name}: {key}: braces may hold only {', '.join(operands)}.")
    return rule


# With the one-letter operands that each may use.
_ACTIVATION_FORMULAS = {"formula": "z", "slope_formula": "za"}
_LOSS_FORMULAS = {"term_formula": "ŷyn", "slope_formula": "ŷyn", "factor_formula": "n"}
_DESCRIPTIVE = (
    *("name", "symbol", "formula", "slope_formula", "slope_in_words"),
    *("term_formula", "factor_formula", "factor", "needs_probabilities"),
)


def _takes_self(rule: Any) -> bool:
    """Whatever it is called: without it, every slope takes two numbers."""
    parameters = inspect.signature(rule.slope).parameters
    return "self" in parameters or len(parameters) > 2


def tried_out(thing: Any) -> Activation | Loss:
    """A rule given in Python. One call now reports a slip in it by line, before any sweep."""
    rule = as_rule(thing)
    rule.apply(0.5) if isinstance(rule, Activation) else rule.of_sample([0.5], [1.0])
    return thing if isinstance(thing, Activation | Loss) else rule


def _guarded(function: Callable[..., Any]) -> Callable[..., float]:
    def call(*numbers: float) -> float:
        result = run(function, *numbers)
        result = result.item() if getattr(result, "shape", None) == () else result
        if not isinstance(result, Real):
            raise UserCodeError(f"{returns_at(function)} returned {quoted(result)}, not a number.")
        return float(result)

    return call


def run(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a user's function. It is called very often, so what it prints is dropped."""
    output, sys.stdout = sys.stdout, io.StringIO()
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        code = getattr(function, "__code__", None)
        place = (code.co_filename, code.co_firstlineno) if code else (repr(function), 0)
        raise _blamed(error, *place) from None
    finally:
        sys.stdout = output


def returns_at(function: Callable[..., Any]) -> str:
    """Such as `mine.py, line 12: backprop`, with the line of the function's last `return`."""
    code = getattr(function, "__code__", None)
    if not code:
        return repr(function)
    line = max(line or 0 for _, _, line in code.co_lines())
    return f"{code.co_filename}, line {line}: {code.co_name}"


@contextmanager
def users_code(file: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise _blamed(error, file, 0) from None


def _blamed(error: BaseException, file: str, line: int) -> UserCodeError:
    """The error, at the last line of the user's file that it passed through."""
    source, cause = "", str(error)
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == file:
            linecache.checkcache(file)
            line, source = number, linecache.getline(file, number).strip()
    if isinstance(error, SyntaxError) and error.filename == file:
        line, source, cause = error.lineno or 0, (error.text or "").strip(), error.msg
    place = f"{file}, line {line}" if line else file
    reads = f" The line reads {quoted(source, 100)}." if source else ""
    return UserCodeError(
        f"{place}: {type(error).__name__}: {cause[:300].strip().rstrip('.')}.{reads}"
    )
