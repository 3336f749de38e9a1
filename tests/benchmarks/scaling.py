"""Ten times the input, up to the stated limits, should cost about ten times as much."""

import json
import sys
from pathlib import Path

from tests.benchmarks.timing import Row, Weighed, seconds


def step(layers, samples=1):
    tables = [{"activation": "tanh", "neurons": size} for size in [*layers[1:], 1]]
    rows = {"inputs": [[0.5] * layers[0]] * samples, "targets": [[1]] * samples}
    path = Path(f"{len(layers)}-{layers[0]}-{samples}.json")
    path.write_text(json.dumps({"loss": "squared", "learning_rate": 0.1, "layers": tables} | rows))
    return Weighed("step", path, "-o", "step.svg")


def expression(characters):
    """From Python, because a shell takes no argument this long."""
    text = f"'f = x' + ' + x' * {characters // 4 - 2}"
    code = f"import micrograd_net; micrograd_net.differentiate({text}, x=1)"
    return Weighed("-c", code, program=sys.executable)


def table(count):
    lines = (f"{i * 0.37:.2f},{i % 97 * 0.1:.1f},{'abc'[i % 3]}\n" for i in range(count))
    Path(f"{count}.csv").write_text("x,y,kind\n" + "".join(lines))
    return Weighed("train", f"{count}.csv", "--epochs", 1)


def rows():
    for what, through, job in [
        ("step, 1,000,000 connections", "command", lambda k: step([999 * k, 100])),
        ("step, 1,000 layers", "command", lambda k: step([10] * 100 * k)),
        ("step, 10,000 samples", "command", lambda k: step([4, 8], 1_000 * k)),
        ("expression, 5,000,000 characters", "Python", lambda k: expression(500_000 * k)),
        ("train, 1,000,000 rows", "command", lambda k: table(100_000 * k)),
    ]:
        tenth, whole = job(1), job(10)
        less, more = seconds(tenth, whole, rounds=1)
        peer = f"a tenth of it ({tenth.megabytes} MB)"
        yield Row(f"{what} ({whole.megabytes} MB)", through, more, peer, less, within=12)
