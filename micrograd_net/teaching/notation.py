"""The one notation that formulas are written in, and the one way that numbers are printed.

The notation is plain Unicode: `δ[h1] = w[o1,h1] · δ[o1]`. Square brackets are subscripts, ⁽²⁾ is
a sample or a layer, and `verbatim` marks a name that the user chose.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from micrograd_net.errors import InputError
from micrograd_net.wording import printable

DEFAULT_DECIMALS = 4
MAX_DECIMALS = 12

_OPEN, _CLOSE, _SPACE = "\x02", "\x03", "\x04"  # a formula is never broken at a _SPACE
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class NumberFormat:
    """Fixed decimals, except where they would hide a small number or stretch a large one."""

    decimals: int = DEFAULT_DECIMALS

    def __post_init__(self) -> None:
        if not isinstance(self.decimals, int) or not 0 <= self.decimals <= MAX_DECIMALS:
            raise InputError(f"decimals: expected a whole number from 0 to {MAX_DECIMALS}.")

    @property
    def unit(self) -> float:
        """One in the last decimal."""
        return 10.0**-self.decimals

    def fixed(self, value: float) -> str:
        """For results and tables: `0.1500`, `−4.39e−4`."""
        smallest = 10.0 ** -max(self.decimals - 1, min(self.decimals, 2))
        if value == 0 or not math.isfinite(value) or smallest <= abs(value) < 1e6:
            text = f"{value + 0.0:.{self.decimals}f}"
        else:
            mantissa, exponent = f"{value:.{max(self.decimals - 2, 1)}e}".split("e")
            text = f"{mantissa}e{int(exponent)}"
        return text.replace("-", "−")

    def short(self, value: float) -> str:
        """For use inside a formula: as `fixed`, but an exact number drops its trailing zeros."""
        text = self.fixed(value)
        if abs(float(text.replace("−", "-")) - value) > 1e-14 * abs(value):
            return text
        return re.sub(r"(\.\d*?)0*(?=e|$)", lambda tail: tail[1].rstrip("."), text)

    def telling_apart(self, first: float, second: float) -> "NumberFormat":
        """This format, with more decimals if that is what it takes to tell two numbers apart."""
        finer = map(NumberFormat, range(self.decimals, MAX_DECIMALS + 1))
        return next((f for f in finer if f.fixed(first) != f.fixed(second)), self)

    def apart(self, first: float, second: float) -> tuple[str, str]:
        finer = self.telling_apart(first, second)
        return finer.fixed(first), finer.fixed(second)


def exact(value: float) -> str:
    """A setting such as the learning rate, which is never rounded."""
    return f"{value:.12g}".replace("e-0", "e-").replace("-", "−")


def superscript(number: int) -> str:
    return f"⁽{str(number).translate(_SUPERSCRIPTS)}⁾"


def verbatim(name: str) -> str:
    """Mark a user's text inside a formula, so that no printer reads it as notation."""
    return _OPEN + printable(name).replace(" ", _SPACE) + _CLOSE


def printed(formula: str, notation: Callable[[str], str], name: Callable[[str], str]) -> str:
    """A formula, with one function applied to its notation and another to users' names."""
    pieces = re.split(f"[{_OPEN}{_CLOSE}]", formula.replace(_SPACE, " "))
    return "".join((name if i % 2 else notation)(piece) for i, piece in enumerate(pieces))


def plain(formula: str) -> str:
    """For the terminal, where `h1` is easier to read and to type than `h₁`."""
    return printed(formula, str, str)


def pretty(formula: str) -> str:
    """For pictures and pages."""

    def lowered(notation: str) -> str:
        return re.sub(r"\b[xhoypwt]\d+", lambda name: name[0].translate(_SUBSCRIPTS), notation)

    return printed(formula, lowered, str)
