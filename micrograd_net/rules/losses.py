"""Losses for one sample, each with its slope ∂L/∂ŷ."""

import math
from collections.abc import Sequence

from micrograd_net.errors import DomainError
from micrograd_net.rules.rule import Result, Rule


class Loss:
    """L = factor · Σ value(ŷ, y), one term for each output. To add your own, write both methods."""

    name: str
    formula = "Σ f(ŷ, y)"
    term_formula = "f({ŷ}, {y})"
    factor_formula = ""  # what stands in front of the sum; {n} is the number of outputs
    slope_formula = ""  # ∂L/∂ŷ, factor included; without one, views write ∂L/∂ŷ
    needs_probabilities = False  # whether targets must lie between 0 and 1

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__.lower())

    def value(self, y_hat: float, y: float) -> float:
        raise NotImplementedError

    def slope(self, y_hat: float, y: float) -> float:
        raise NotImplementedError

    def factor(self, n: int) -> float:
        return 1.0

    def of_sample(self, outputs: Sequence[float], targets: Sequence[float]) -> Result:
        factor = self.factor(len(targets))
        pairs = list(zip(outputs, targets, strict=True))
        loss = sum(factor * self.value(y_hat, y) for y_hat, y in pairs)
        return loss, [factor * self.slope(y_hat, y) for y_hat, y in pairs]

    def __repr__(self) -> str:
        return self.name


class Squared(Loss):
    """L = Σ (ŷ − y)². Only one term holds a given ŷ, and the chain rule gives it slope 2(ŷ − y)."""

    name, formula = "squared", "Σ (ŷ − y)²"
    term_formula, slope_formula = "({ŷ} − {y})²", "2 · ({ŷ} − {y})"

    def value(self, y_hat: float, y: float) -> float:
        return (y_hat - y) ** 2

    def slope(self, y_hat: float, y: float) -> float:
        return 2 * (y_hat - y)


class HalfSquared(Squared):
    """L = ½ Σ (ŷ − y)². The ½ cancels the 2: ∂L/∂ŷ = ŷ − y."""

    name, formula = "half_squared", "½ Σ (ŷ − y)²"
    factor_formula, slope_formula = "½ · ", "({ŷ} − {y})"

    def factor(self, n: int) -> float:
        return 1 / 2


class MeanSquared(Squared):
    """L = (1/n) Σ (ŷ − y)² over n outputs. The 1/n carries through: ∂L/∂ŷ = (2/n)(ŷ − y)."""

    name, formula = "mean_squared", "(1/n) Σ (ŷ − y)²"
    factor_formula, slope_formula = "(1/{n}) · ", "(2/{n}) · ({ŷ} − {y})"

    def factor(self, n: int) -> float:
        return 1 / n


class HalfMeanSquared(Squared):
    """L = (1/2n) Σ (ŷ − y)² over n outputs. The ½ cancels the 2: ∂L/∂ŷ = (1/n)(ŷ − y)."""

    name, formula = "half_mean_squared", "(1/2n) Σ (ŷ − y)²"
    factor_formula, slope_formula = "½ · (1/{n}) · ", "(1/{n}) · ({ŷ} − {y})"

    def factor(self, n: int) -> float:
        return 1 / (2 * n)


class CrossEntropy(Loss):
    """L = −Σ y·ln ŷ. The slope of ln ŷ is 1/ŷ, so ∂L/∂ŷ = −y/ŷ.

    A term with y = 0 is 0 whatever ŷ is, because t·ln t tends to 0 with t.
    """

    name, formula, needs_probabilities = "cross_entropy", "−Σ y · ln(ŷ)", True
    term_formula, factor_formula, slope_formula = "{y} · ln({ŷ})", "−", "(−{y} / {ŷ})"

    def value(self, y_hat: float, y: float) -> float:
        if y_hat < 0 or (y_hat == 0 and y != 0):
            raise DomainError(f"{self.name} takes ln ŷ, but an output is {y_hat:g}")
        return -y * math.log(y_hat) if y else 0.0

    def slope(self, y_hat: float, y: float) -> float:
        return -y / y_hat if y else 0.0


class BinaryCrossEntropy(Loss):
    """L = −Σ [y·ln ŷ + (1 − y)·ln(1 − ŷ)].

    ln(1 − ŷ) has slope −1/(1 − ŷ), so ∂L/∂ŷ = (1 − y)/(1 − ŷ) − y/ŷ.
    """

    name, formula = "binary_cross_entropy", "−Σ (y · ln(ŷ) + (1 − y) · ln(1 − ŷ))"
    term_formula, factor_formula = "{y} · ln({ŷ}) + (1 − {y}) · ln(1 − {ŷ})", "−"
    slope_formula = "((1 − {y}) / (1 − {ŷ}) − {y} / {ŷ})"
    needs_probabilities = True

    def value(self, y_hat: float, y: float) -> float:
        if not (0 < y_hat < 1 or y_hat == y in (0, 1)):
            raise DomainError(f"{self.name} takes ln ŷ and ln(1 − ŷ), but an output is {y_hat:g}")
        if_one = -y * math.log(y_hat) if y != 0 else 0.0
        if_zero = -(1 - y) * math.log1p(-y_hat) if y != 1 else 0.0
        return if_one + if_zero

    def slope(self, y_hat: float, y: float) -> float:
        if_one = -y / y_hat if y != 0 else 0.0
        if_zero = (1 - y) / (1 - y_hat) if y != 1 else 0.0
        return if_one + if_zero


class LossRule(Rule):
    """A loss as the rule of a graph's last node. The targets are constants, not inputs."""

    def __init__(self, loss: Loss, targets: Sequence[float]) -> None:
        self.loss, self.targets = loss, targets
        self.name, self.formula = loss.name, loss.formula

    def apply(self, *outputs: float) -> Result:
        return self.loss.of_sample(outputs, self.targets)


squared, half_squared = Squared(), HalfSquared()
mean_squared, half_mean_squared = MeanSquared(), HalfMeanSquared()
cross_entropy, binary_cross_entropy = CrossEntropy(), BinaryCrossEntropy()
