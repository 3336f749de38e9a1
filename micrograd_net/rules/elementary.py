"""exp, sin and friends for a number or a whole NumPy array, so that a rule is written only once."""

import math
from collections.abc import Callable
from typing import Any


def _for_both(on_number: Callable[..., float], numpy_name: str) -> Callable[..., float]:
    def function(x: Any, *others: Any) -> Any:
        if isinstance(x, (float, int)):
            return on_number(x, *others)
        return getattr(x.__array_namespace__(), numpy_name)(x, *others)

    return function


def _exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf  # as NumPy does


exp = _for_both(_exp, "exp")
log1p = _for_both(math.log1p, "log1p")
tanh = _for_both(math.tanh, "tanh")
sin = _for_both(math.sin, "sin")
cos = _for_both(math.cos, "cos")
maximum = _for_both(max, "maximum")
where = _for_both(lambda condition, if_so, if_not: if_so if condition else if_not, "where")
