"""A warm training step in matrix form: what a longer run adds, over its extra steps."""

from functools import partial

import numpy as np

from micrograd_net import train
from tests.benchmarks.peers import PEERS, RATE
from tests.benchmarks.timing import Row, seconds

# Sizes, batch size and steps. The last two were not looked at while tuning.
SHAPES = [
    ([2, 4, 2], 1, 8000),
    ([2, 16, 16, 2], 100, 4000),
    ([4, 8, 3], 16, 6000),
    ([64, 32, 10], 32, 4000),
    ([784, 100, 10], 1, 4000),
    ([784, 100, 10], 32, 2000),
    ([13, 20, 10, 3], 8, 4000),
    ([200, 200, 5], 64, 1000),
]


def rows():
    rng = np.random.default_rng(0)
    for sizes, batch, steps in SHAPES:
        count = max(20 * batch, 200)
        x, y = rng.normal(size=(count, sizes[0])), np.arange(count) % sizes[-1]
        epochs = steps * batch // count
        options = {
            "activation": "tanh",
            "output": "softmax",
            "learning_rate": RATE,
            "test_fraction": 0,
        }

        def ours(x, y, epochs, size, hidden=sizes[1:-1], options=options):
            train(x, y, hidden=hidden, epochs=epochs, batch_size=size, **options)

        fits = [ours, *(make(sizes) for make in PEERS.values())]
        for fit in fits:
            fit(x, y, 1, batch)  # imports and compiles
        jobs = [partial(fit, x, y, n, batch) for fit in fits for n in (10, 10 + epochs)]
        taken = np.reshape(seconds(*jobs), (-1, 2))
        mine, *theirs = (taken[:, 1] - taken[:, 0]) / steps
        times = dict(zip(PEERS, theirs, strict=True))
        faster = min(["scikit-learn", "PyTorch"], key=times.get)
        what = f"matrix step, {'-'.join(map(str, sizes))}, batch {batch}"
        yield Row(what, "Python", mine, faster, times[faster], faster=2)
        yield Row(what, "Python", mine, "warm JAX", times["JAX"])
