"""Activations a = f(z), each with its slope da/dz."""

from micrograd_net.rules import elementary
from micrograd_net.rules.rule import Result, Rule


class Activation(Rule):
    """A function of one number. To add your own, write `value` and `slope`.

    The slope is given both z and a, because it is often simplest in terms of a.
    """

    symbol: str  # as in σ(z) and σ′(z)
    slope_formula = ""  # in terms of {z} and {a}; without one, views write f′(z)
    slope_in_words = ""  # for a slope that is defined piece by piece

    def __init_subclass__(cls) -> None:
        """A new rule goes by its class's name, unless it says otherwise."""
        cls.name = vars(cls).get("name", cls.__name__.lower())
        cls.symbol = vars(cls).get("symbol", cls.name if cls.name.isascii() else "f")
        cls.formula = vars(cls).get("formula", cls.symbol + "({z})")

    def value(self, z: float) -> float:
        raise NotImplementedError

    def slope(self, z: float, a: float) -> float:
        raise NotImplementedError

    def apply(self, z: float) -> Result:
        a = self.value(z)
        return a, (self.slope(z, a),)


class Linear(Activation):
    """a = z. Raising z by h raises a by h: slope 1."""

    formula, slope_formula = "{z}", "1"

    def value(self, z: float) -> float:
        return z

    def slope(self, z: float, a: float) -> float:
        return 1.0


class Sigmoid(Activation):
    """a = σ(z) = 1 / (1 + e⁻ᶻ).

    σ′(z) = e⁻ᶻ / (1 + e⁻ᶻ)²
          = 1 / (1 + e⁻ᶻ) · e⁻ᶻ / (1 + e⁻ᶻ)
          = σ(z) · (1 − σ(z)) = a(1 − a)
    """

    symbol, slope_formula = "σ", "{a} · (1 − {a})"

    def value(self, z: float) -> float:
        return 1 / (1 + elementary.exp(-z))  # if e⁻ᶻ overflows, 1/∞ is the right answer: 0

    def slope(self, z: float, a: float) -> float:
        return a * (1 - a)

    def apply(self, z: float) -> Result:
        # Far to the right, 1 − a rounds to 0. The slope is symmetric, so take it on the left.
        left = -abs(z)
        return self.value(z), (self.slope(left, self.value(left)),)


class Tanh(Activation):
    """a = tanh z = sinh z / cosh z.

    By the quotient rule, tanh′(z) = (cosh² z − sinh² z) / cosh² z = 1 − a².
    """

    slope_formula = "(1 − {a}²)"

    def value(self, z: float) -> float:
        return elementary.tanh(z)

    def slope(self, z: float, a: float) -> float:
        return 1 - a * a

    def apply(self, z: float) -> Result:
        # Far out, 1 − a² rounds to 0. There tanh z = 2σ(2z) − 1 gives the slope with its digits.
        a = self.value(z)
        return a, (self.slope(z, a) if abs(z) < 5 else 4 * sigmoid.apply(2 * z)[1][0],)


class ReLU(Activation):
    """a = max(0, z): the line a = z on the right, slope 1, and flat on the left, slope 0.

    At z = 0 there is a kink and no true slope. The convention is 0.
    """

    symbol, formula = "ReLU", "max(0, {z})"
    slope_in_words = "1 if z > 0, else 0"

    def value(self, z: float) -> float:
        return elementary.maximum(z, 0.0)

    def slope(self, z: float, a: float) -> float:
        return elementary.where(z > 0, 1.0, 0.0)


class LeakyReLU(Activation):
    """a = max(0.01z, z): two straight lines, with slope 1 for z > 0 and 0.01 elsewhere."""

    name, symbol, formula = "leaky_relu", "LReLU", "max(0.01 · {z}, {z})"
    slope_in_words = "1 if z > 0, else 0.01"

    def value(self, z: float) -> float:
        return elementary.maximum(z, 0.01 * z)

    def slope(self, z: float, a: float) -> float:
        return elementary.where(z > 0, 1.0, 0.01)


class Softplus(Activation):
    """a = ln(1 + eᶻ). By the chain rule, da/dz = eᶻ / (1 + eᶻ) = σ(z)."""

    formula, slope_formula = "ln(1 + exp({z}))", "σ({z})"

    def value(self, z: float) -> float:
        # ln(1 + eᶻ) = z + ln(1 + e⁻ᶻ), so the exponent never has to be positive.
        return elementary.maximum(z, 0.0) + elementary.log1p(elementary.exp(-abs(z)))

    def slope(self, z: float, a: float) -> float:
        return sigmoid.value(z)


class Sin(Activation):
    """a = sin z. sin(z + h) = sin z·cos h + cos z·sin h ≈ sin z + h·cos z: slope cos z."""

    slope_formula = "cos({z})"

    def value(self, z: float) -> float:
        return elementary.sin(z)

    def slope(self, z: float, a: float) -> float:
        return elementary.cos(z)


class Cos(Activation):
    """a = cos z. cos(z + h) = cos z·cos h − sin z·sin h ≈ cos z − h·sin z: slope −sin z."""

    slope_formula = "(−sin({z}))"

    def value(self, z: float) -> float:
        return elementary.cos(z)

    def slope(self, z: float, a: float) -> float:
        return -elementary.sin(z)


class Exp(Activation):
    """a = eᶻ. exp(z + h) = eᶻ·exp(h) ≈ eᶻ(1 + h), so the slope is eᶻ = a."""

    slope_formula = "{a}"

    def value(self, z: float) -> float:
        return elementary.exp(z)

    def slope(self, z: float, a: float) -> float:
        return a


linear, sigmoid, tanh, relu, leaky_relu = Linear(), Sigmoid(), Tanh(), ReLU(), LeakyReLU()
softplus, sin, cos, exp = Softplus(), Sin(), Cos(), Exp()
