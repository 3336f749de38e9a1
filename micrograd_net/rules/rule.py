"""What every rule has in common."""

from collections.abc import Callable, Sequence

# A node's value, and its local derivative with respect to each of its inputs.
Result = tuple[float, Sequence[float]]


class Rule:
    """One operation, with its local derivatives worked out by hand.

    Formulas are what readers see. They are plain Unicode with each operand in braces, so that a
    view can put either a symbol or a number there.
    """

    name: str
    formula: str
    slope_formulas: tuple[str, ...] = ()  # one for each input
    apply: Callable[..., Result]  # takes one number for each input

    def __repr__(self) -> str:
        return self.name
