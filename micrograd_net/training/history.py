"""Copies of the weights along a run, thinned so that their number stays bounded."""

from micrograd_net.network.matrices import Array

_MOST_MOMENTS = 128
_MOST_BYTES = 60_000_000


class History:
    """`moments` maps a number of steps taken to the weights at that time."""

    def __init__(self, start: Array) -> None:
        self.capacity = min(max(_MOST_BYTES // start.nbytes, 8), _MOST_MOMENTS)
        self.moments = {0: start.copy()}
        self.stride = 1

    def record(self, steps: int, weights: Array) -> None:
        """When it is full, every other moment goes, and the gap between new ones doubles."""
        self.moments[steps] = weights.copy()
        if len(self.moments) > self.capacity:
            self.stride *= 2
            self.moments = {
                s: w for s, w in self.moments.items() if s % self.stride == 0 or s == steps
            }

    def before(self, steps: int) -> int:
        return max(taken for taken in self.moments if taken <= steps)

    def __len__(self) -> int:
        return len(self.moments)
