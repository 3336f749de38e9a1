"""Activations a = f(z), each with its slope da/dz."""

import math

from micrograd_net.rules.rule import Result, Rule


class Activation(Rule):
    """A function of one number. To add your own, write `value` and `slope`.

    The slope is given both z and a, because it is often simplest in terms of a.
    """

    symbol = "f"  # as in f(z) and f′(z)
    slope_formula = ""  # in terms of {z} and {a}; without one, views write f′(z)
    slope_in_words = ""  # for a slope that is defined piece by piece

    def value(self, z: float) -> float:
        raise NotImplementedError

    def slope(self, z: float, a: float) -> float:
        raise NotImplementedError

    def apply(self, z: float) -> Result:
        a = self.value(z)
        return a, (self.slope(z, a),)


class Linear(Activation):
    """a = z. Raising z by h raises a by h: slope 1."""

    name, symbol, formula, slope_formula = "linear", "linear", "{z}", "1"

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

    name, symbol, formula, slope_formula = "sigmoid", "σ", "σ({z})", "{a} · (1 − {a})"

    def value(self, z: float) -> float:
        if z >= 0:
            return 1 / (1 + math.exp(-z))
        return math.exp(z) / (1 + math.exp(z))  # the same fraction times eᶻ/eᶻ cannot overflow

    def slope(self, z: float, a: float) -> float:
        if z > 10:  # 1 − a is about to round to 0; it equals σ(−z), which keeps its digits
            return a * self.value(-z)
        return a * (1 - a)


class Tanh(Activation):
    """a = tanh z = sinh z / cosh z.

    By the quotient rule, tanh′(z) = (cosh² z − sinh² z) / cosh² z = 1 − a².
    """

    name, symbol, formula, slope_formula = "tanh", "tanh", "tanh({z})", "(1 − {a}²)"

    def value(self, z: float) -> float:
        return math.tanh(z)

    def slope(self, z: float, a: float) -> float:
        if abs(z) > 5:  # 1 − a² is about to round to 0; tanh z = 2σ(2z) − 1 keeps its digits
            return 4 * sigmoid.value(2 * z) * sigmoid.value(-2 * z)
        return 1 - a * a


class ReLU(Activation):
    """a = max(0, z): the line a = z on the right, slope 1, and flat on the left, slope 0.

    At z = 0 there is a kink and no true slope. The convention is 0.
    """

    name, symbol, formula = "relu", "ReLU", "max(0, {z})"
    slope_in_words = "1 if z > 0, else 0"

    def value(self, z: float) -> float:
        return z if z > 0 else 0.0

    def slope(self, z: float, a: float) -> float:
        return 1.0 if z > 0 else 0.0


class LeakyReLU(Activation):
    """a = max(0.01z, z): two straight lines, with slope 1 for z > 0 and 0.01 elsewhere."""

    name, symbol, formula = "leaky_relu", "LReLU", "max(0.01 · {z}, {z})"
    slope_in_words = "1 if z > 0, else 0.01"

    def value(self, z: float) -> float:
        return z if z > 0 else 0.01 * z

    def slope(self, z: float, a: float) -> float:
        return 1.0 if z > 0 else 0.01


class Softplus(Activation):
    """a = ln(1 + eᶻ). By the chain rule, da/dz = eᶻ / (1 + eᶻ) = σ(z)."""

    name, symbol, formula, slope_formula = "softplus", "softplus", "ln(1 + exp({z}))", "σ({z})"

    def value(self, z: float) -> float:
        # ln(1 + eᶻ) = z + ln(1 + e⁻ᶻ), so the exponent never has to be positive.
        return max(z, 0.0) + math.log1p(math.exp(-abs(z)))

    def slope(self, z: float, a: float) -> float:
        return sigmoid.value(z)


class Sin(Activation):
    """a = sin z. sin(z + h) = sin z·cos h + cos z·sin h ≈ sin z + h·cos z: slope cos z."""

    name, symbol, formula, slope_formula = "sin", "sin", "sin({z})", "cos({z})"

    def value(self, z: float) -> float:
        return math.sin(z)

    def slope(self, z: float, a: float) -> float:
        return math.cos(z)


class Cos(Activation):
    """a = cos z. cos(z + h) = cos z·cos h − sin z·sin h ≈ cos z − h·sin z: slope −sin z."""

    name, symbol, formula, slope_formula = "cos", "cos", "cos({z})", "(−sin({z}))"

    def value(self, z: float) -> float:
        return math.cos(z)

    def slope(self, z: float, a: float) -> float:
        return -math.sin(z)


class Exp(Activation):
    """a = eᶻ. exp(z + h) = eᶻ·exp(h) ≈ eᶻ(1 + h), so the slope is eᶻ = a."""

    name, symbol, formula, slope_formula = "exp", "exp", "exp({z})", "{a}"

    def value(self, z: float) -> float:
        return math.exp(z)

    def slope(self, z: float, a: float) -> float:
        return a


linear, sigmoid, tanh, relu, leaky_relu = Linear(), Sigmoid(), Tanh(), ReLU(), LeakyReLU()
softplus, sin, cos, exp = Softplus(), Sin(), Cos(), Exp()
