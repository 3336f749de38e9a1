"""One slope by finite differences, with an error bar that says how far to trust it."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

EPSILON = sys.float_info.epsilon

# Step sizes are scale · 4⁻ᵏ. Powers of two are added to a float almost without rounding.
_FIRST, _COARSEST, _FINEST = 8, 1, 24
# Uneven, or rounding could fall into step with them and look smooth.
_OFFSETS = [k + math.sin(k * k) / 3 for k in range(1, 10)]


@dataclass(frozen=True)
class Estimate:
    slope: float
    curvature: float  # how much the central difference changes between h and 4h
    gap: float  # between the left and right slopes, as h goes to 0: the mark of a kink
    round_off: float

    @property
    def bar(self) -> float:
        return self.curvature + self.gap + self.round_off

    @property
    def is_kink(self) -> bool:
        return self.gap > 10 * (self.curvature + self.round_off) and self.gap > 1e-4 * abs(
            self.slope
        )


class Slice:
    """A function along one parameter: `shifted(t)` is its value with t added to that parameter."""

    def __init__(self, shifted: Callable[[float], float], theta: float, value: float) -> None:
        self.shifted, self.value = cache(shifted), value
        self.scale = 2.0 ** math.ceil(math.log2(max(1.0, min(abs(theta), 1e300))))
        self.noise = EPSILON * max(abs(value), 1.0)

    def central(self, h: float) -> float:
        return (self.shifted(h) - self.shifted(-h)) / (2 * h)

    def best_estimate(self) -> Estimate:
        """Shrink h while curvature dominates the bar; grow it while round-off does."""
        level, best = _FIRST, self._at(_FIRST)
        if best.bar > 2 * best.round_off:
            latest = best
            while level < _FINEST and latest.bar > 2 * latest.round_off and not _is_sharp(latest):
                level += 1
                latest = self._at(level)
                if latest.round_off > best.bar:
                    break
                # Far too large a step can look flat on both sides. A finer one that disagrees wins.
                disagrees = abs(latest.slope - best.slope) > 2 * (latest.bar + best.bar)
                best = (
                    latest if latest.bar < best.bar or disagrees or math.isinf(best.bar) else best
                )
            return best
        while level > _COARSEST and not _is_sharp(best):
            level -= 1
            coarser = self._at(level)
            if not coarser.bar < best.bar or abs(coarser.slope - best.slope) > best.bar:
                break
            best = coarser
        return best

    def _at(self, level: int) -> Estimate:
        h = self.scale * 4.0**-level
        fine, coarse = self.central(h), self.central(4 * h)
        gap, wide_gap = (
            (self.shifted(t) + self.shifted(-t) - 2 * self.value) / t for t in (h, 4 * h)
        )
        if not math.isfinite(fine + coarse + gap + wide_gap):
            return Estimate(math.nan, math.inf, 0.0, 0.0)
        # Richardson: the central difference's error grows as h², and a smooth gap as h.
        slope = fine + (fine - coarse) / 15
        return Estimate(slope, abs(fine - coarse), abs(4 * gap - wide_gap) / 3, 4 * self.noise / h)

    def measure_noise(self) -> None:
        """Find out whether the function loses digits, as float32 or a naive logarithm does.

        High-order differences of closely spaced values leave only the noise. A kink looks like
        noise too, but on one side only. Where the values do not change at all, look further out.
        """
        spacing = 1.37e-6 * self.scale
        while spacing < 0.05 * self.scale:
            sides = [[self.shifted(sign * k * spacing) for k in _OFFSETS] for sign in (1, -1)]
            if not all(map(math.isfinite, sides[0] + sides[1])):
                return
            self.noise = max(self.noise, min(map(_roughness, sides)))
            if all(len(set(side)) > 4 for side in sides):
                return
            spacing *= 7


def _is_sharp(estimate: Estimate) -> bool:
    return estimate.bar < 1e-7 * abs(estimate.slope)


def _roughness(values: list[float]) -> float:
    """The largest fifth divided difference, scaled so that noise keeps its size."""
    sizes = []
    for first in range(len(values) - 5):
        window = _OFFSETS[first : first + 6]
        weights = [1 / math.prod(t - other for other in window if other != t) for t in window]
        changes = (
            w * (value - values[first]) for w, value in zip(weights, values[first:], strict=False)
        )
        sizes.append(abs(sum(changes)) / math.hypot(*weights))
    return 2 * max(sizes)
