"""A warm training step in matrix form: the whole of `train`, divided by its number of steps."""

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
        options = {"activation": "tanh", "output": "softmax", "learning_rate": RATE}
        ours = partial(
            train,
            x,
            y,
            hidden=sizes[1:-1],
            epochs=epochs,
            batch_size=batch,
            test_fraction=0,
            **options,
        )
        fits = [make(sizes) for make in PEERS.values()]
        for fit in fits:
            fit(x, y, 1, batch)  # imports and compiles
        jobs = [partial(fit, x, y, epochs, batch) for fit in fits]
        mine, *theirs = (t / steps for t in seconds(ours, *jobs, rounds=3))
        times = dict(zip(PEERS, theirs, strict=True))
        faster = min(["scikit-learn", "PyTorch"], key=times.get)
        what = f"matrix step, {'-'.join(map(str, sizes))}, batch {batch}"
        yield Row(what, "Python", mine, faster, times[faster], faster=2)
        yield Row(what, "Python", mine, "warm JAX", times["JAX"])
