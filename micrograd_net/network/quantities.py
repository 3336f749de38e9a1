"""The names of neurons and of the numbers in a step, such as `h1` and `grad.o1.h1`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

BIAS = "bias"

_NAME = re.compile(r"(\w+)(?:\.(\w+))?(?:\.(\w+))?(?:\[([1-9]\d{0,8})\])?")


def neuron_names(sizes: Sequence[int]) -> list[tuple[str, ...]]:
    """Names by layer: x1… for inputs, h1… straight through the hidden layers, and o1…"""
    inputs, *hidden, outputs = sizes
    numbers = count(1)
    return [
        tuple(f"x{i + 1}" for i in range(inputs)),
        *(tuple(f"h{next(numbers)}" for _ in range(size)) for size in hidden),
        tuple(f"o{i + 1}" for i in range(outputs)),
    ]


class Quantity(NamedTuple):
    """One number of a step.

    Worked out: `z.h1`, `a.h1`, `loss`, `delta.o1`, `grad.o1.h1`, `new.o1.bias`, `loss_after`.
    On the way: `grad_a.h1` is ∂L/∂a, and `slope.h1` is f′(z).
    Given: `a.x1` is an input, `y.o1` a target, and `w.o1.h1` and `w.o1.bias` are parameters.
    """

    kind: str
    neuron: str = ""
    source: str = ""  # the neuron that a weight comes from, or BIAS
    sample: int = 0  # counted from 1 in a batch; otherwise 0

    @staticmethod
    def parse(name: str) -> Quantity:
        parts = _NAME.fullmatch(name.strip().lower())
        if not parts:
            raise KeyError(name)
        kind, neuron, source, sample = parts.groups("")
        return Quantity(kind, neuron, source, int(sample or 0))

    def __str__(self) -> str:
        name = ".".join(part for part in (self.kind, self.neuron, self.source) if part)
        return f"{name}[{self.sample}]" if self.sample else name
