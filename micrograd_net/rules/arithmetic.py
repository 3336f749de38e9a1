"""Arithmetic. Each rule returns its value f, then ∂f/∂u and ∂f/∂v."""

import math

from micrograd_net.errors import DomainError
from micrograd_net.rules.rule import Result, Rule


class Add(Rule):
    """f = u + v. Raising either input by h raises f by h, so both slopes are 1."""

    name, formula, slope_formulas = "add", "{u} + {v}", ("1", "1")

    def apply(self, u: float, v: float) -> Result:
        return u + v, (1.0, 1.0)


class Sum(Rule):
    """f = u₁ + … + uₙ. As with two terms, every slope is 1."""

    name, formula = "sum", "Σ {u}"

    def apply(self, *terms: float) -> Result:
        f = sum(terms)
        # In binary, 0.1 + 0.2 − 0.3 leaves 6e−17, which would switch on a ReLU that is off by hand.
        # The first test is quick, and spares nearly every sum the second.
        if abs(f) < 1e-9 and abs(f) < 1e-15 * sum(map(abs, terms)):
            f = 0.0
        return f, (1.0,) * len(terms)


class Subtract(Rule):
    """f = u − v. Raising u by h raises f by h, and raising v lowers it: slopes 1 and −1."""

    name, formula, slope_formulas = "subtract", "{u} − {v}", ("1", "−1")

    def apply(self, u: float, v: float) -> Result:
        return u - v, (1.0, -1.0)


class Negate(Rule):
    """f = −u. Raising u by h lowers f by h: slope −1."""

    name, formula, slope_formulas = "negate", "−{u}", ("−1",)

    def apply(self, u: float) -> Result:
        return -u, (-1.0,)


class Multiply(Rule):
    """f = u·v. (u + h)·v − u·v = h·v, so ∂f/∂u = v. Each slope is the other input."""

    name, formula, slope_formulas = "multiply", "{u} · {v}", ("{v}", "{u}")

    def apply(self, u: float, v: float) -> Result:
        return u * v, (v, u)


class Divide(Rule):
    """f = u/v = u·v⁻¹, so ∂f/∂u = 1/v and ∂f/∂v = −u·v⁻² = −f/v."""

    name, formula, slope_formulas = "divide", "{u} / {v}", ("1 / {v}", "−{u} / {v}²")

    def apply(self, u: float, v: float) -> Result:
        if v == 0:
            raise DomainError("division by zero")
        f = u / v
        return f, (1 / v, -f / v)  # v² could overflow where f/v does not


class FixedPower(Rule):
    """f = uⁿ for a constant n. (u + h)ⁿ = uⁿ + n·uⁿ⁻¹·h + O(h²), so ∂f/∂u = n·uⁿ⁻¹.

    u⁰ is the constant 1, with slope 0 even at u = 0.
    """

    name = "fixed_power"

    def __init__(self, n: float) -> None:
        self.n = n
        n_text, lower = (f"{k:.10g}" if k >= 0 else f"(−{-k:.10g})" for k in (n, n - 1))
        self.formula = "{u}²" if n == 2 else "{u}^" + n_text
        simple: dict[float, str] = {0: "0", 1: "1", 2: "2 · {u}"}
        self.slope_formulas = (simple.get(n, f"{n_text} · {{u}}^{lower}"),)

    def apply(self, u: float) -> Result:
        n = self.n
        if n == 0:
            return 1.0, (0.0,)
        if u < 0 and n != round(n):
            raise DomainError(f"{u:g} to the power {n:g} is not a real number")
        if u == 0 and n < 1:
            raise DomainError(f"0 to the power {n:g} has no finite {'slope' if n > 0 else 'value'}")
        return u**n, (n * u ** (n - 1),)


class Power(Rule):
    """f = uᵛ = exp(v·ln u), so ∂f/∂u = f·v/u = v·uᵛ⁻¹ and ∂f/∂v = f·ln u.

    0ᵛ is 0 for every v > 0, so there ∂f/∂v = 0.
    """

    name, formula = "power", "{u}^{v}"
    slope_formulas = ("{v} · {u}^({v} − 1)", "{u}^{v} · ln({u})")

    def apply(self, u: float, v: float) -> Result:
        f, (by_base,) = FixedPower(v).apply(u)
        if u < 0 or u == v == 0:
            raise DomainError(
                f"the slope with respect to the exponent needs ln({u:g}), which does not exist; "
                "write the exponent as a number"
            )
        return f, (by_base, f * math.log(u) if u else 0.0)


class Log(Rule):
    """f = ln u. Then u = exp(f), so du/df = exp(f) = u and df/du = 1/u."""

    name, formula, slope_formulas = "log", "ln({u})", ("1 / {u}",)

    def apply(self, u: float) -> Result:
        if u <= 0:
            raise DomainError(f"log needs a number above 0, not {u:g}")
        return math.log(u), (1 / u,)


class Sqrt(Rule):
    """f = √u. Then u = f², so du/df = 2f and df/du = 1/(2√u)."""

    name, formula, slope_formulas = "sqrt", "sqrt({u})", ("1 / (2 · sqrt({u}))",)

    def apply(self, u: float) -> Result:
        if u <= 0:
            raise DomainError(f"sqrt needs a number above 0 to have a slope, not {u:g}")
        f = math.sqrt(u)
        return f, (0.5 / f,)


add, total, subtract, negate = Add(), Sum(), Subtract(), Negate()
multiply, divide, power, log, sqrt = Multiply(), Divide(), Power(), Log(), Sqrt()
