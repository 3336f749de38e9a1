"""Seeded small networks in eleven regimes, each with right code and with planted mistakes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from micrograd_net.checking.mistakes import CATALOGUE
from tests.textbook import Textbook

REGIMES = [
    *("ordinary", "saturated", "weights x10", "weights x100"),
    *("tiny inputs", "huge inputs", "mixed inputs"),
    *("on kinks", "deep sigmoid", "large constant", "nearly converged"),
]
HEADS = [
    ("sigmoid", "half_squared"),
    ("linear", "mean_squared"),
    ("sigmoid", "binary_cross_entropy"),
    ("softmax", "cross_entropy"),
    ("softmax", "half_squared"),
]


@dataclass
class Case:
    sizes: list
    design: tuple
    x: np.ndarray
    inputs: np.ndarray
    targets: np.ndarray
    constant: float = 0.0

    def unpack(self, flat):
        weights, biases, used = [], [], 0
        for m, n in pairwise(self.sizes):
            weights.append(flat[used : used + m * n].reshape(n, m))
            biases.append(flat[used + m * n : used + m * n + n])
            used += m * n + n
        return weights, biases

    def f(self, flat):
        loss = Textbook(*self.design).loss(*self.unpack(flat), self.inputs, self.targets)
        return loss + self.constant

    def gradient(self, mistake=None, inputs=None):
        def of(flat):
            student = Textbook(*self.design, mistake)
            samples = self.inputs if inputs is None else inputs
            pairs = zip(
                *student.batch_backprop(*self.unpack(flat), samples, self.targets), strict=True
            )
            return np.concatenate([part.ravel() for pair in pairs for part in pair])

        return of

    def planted(self):
        """The mistakes that make this code wrong, judged at ordinary weights and inputs."""
        rng = np.random.default_rng(0)
        draws = [
            (rng.normal(size=len(self.x)), rng.normal(size=self.inputs.shape)) for _ in range(4)
        ]
        for name in CATALOGUE:
            try:
                pairs = [
                    (self.gradient(name, xs)(x), self.gradient(None, xs)(x)) for x, xs in draws
                ]
            except ValueError:
                continue  # W for its transpose, where W is not square
            if any(a.shape == b.shape and not np.allclose(a, b, 1e-9, 1e-14) for a, b in pairs):
                yield name


def make_case(regime, seed):
    rng = np.random.default_rng([seed, REGIMES.index(regime)])
    hidden = str(rng.choice(["sigmoid", "tanh", "relu", "softplus"]))
    hidden = {"on kinks": "relu", "deep sigmoid": "sigmoid"}.get(regime, hidden)
    if regime == "saturated":
        hidden = str(rng.choice(["sigmoid", "tanh"]))
    depth = rng.integers(8, 13) if regime == "deep sigmoid" else rng.integers(2, 4)
    sizes = rng.integers(2, 4 if regime == "deep sigmoid" else 5, depth + 1).tolist()
    samples = int(rng.choice([1, 1, 3]))
    case = Case(
        sizes,
        (hidden, *HEADS[rng.integers(len(HEADS))]),
        rng.normal(size=sum(n * (m + 1) for m, n in pairwise(sizes))),
        rng.normal(size=(samples, sizes[0])),
        np.eye(sizes[-1])[rng.integers(sizes[-1], size=samples)],
    )
    weights, biases = case.unpack(case.x)  # views of case.x
    case.x *= {"weights x10": 10, "weights x100": 100}.get(regime, 1)
    case.inputs *= {"tiny inputs": 1e-6, "huge inputs": 10.0 ** rng.integers(3, 7)}.get(regime, 1)
    if regime == "mixed inputs":
        case.inputs *= 10.0 ** rng.integers(-5, 5, sizes[0])
    elif regime == "saturated":
        for bias in biases:
            bias += rng.choice([-1, 1], len(bias)) * rng.uniform(10, 30, len(bias))
    elif regime == "on kinks":
        case.x[:], case.inputs = np.round(2 * case.x) / 2, np.round(2 * case.inputs) / 2 + 0.25
        biases[0][:] = -weights[0] @ case.inputs[0]
        biases[1][:] = 0
    elif regime == "large constant":
        case.constant = 10.0 ** rng.integers(4, 9)
    elif regime == "nearly converged":
        outputs = Textbook(*case.design).forward(weights, biases, case.inputs)[1][-1]
        case.targets = outputs + 1e-7 * (case.targets - outputs)
    return case
