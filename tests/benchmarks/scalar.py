"""The scalar graph and its picture, beside micrograd."""

import random
import sys
from functools import partial

import pygraphviz
from micrograd.nn import MLP

from micrograd_net import Network, take_step
from micrograd_net_viz import draw
from tests.benchmarks.timing import Row, seconds


def micrograd_step(model, x, y):
    outputs = model(x)
    outputs = outputs if isinstance(outputs, list) else [outputs]
    loss = sum((output - target) ** 2 for output, target in zip(outputs, y, strict=True))
    model.zero_grad()
    loss.backward()
    for parameter in model.parameters():
        parameter.data -= 1e-4 * parameter.grad
    return loss


def micrograd_picture(model, x, y):
    """Its way of drawing: a record for every scalar and a node for every operation, through dot."""
    graph, seen = pygraphviz.AGraph(directed=True, rankdir="LR"), set()
    waiting = [micrograd_step(model, x, y)]
    while waiting:
        if (value := waiting.pop()) not in seen:
            seen.add(value)
            graph.add_node(
                id(value), shape="record", label=f"{{{value.data:.4f}|{value.grad:.4f}}}"
            )
            if value._op:
                graph.add_node(f"op{id(value)}", label=value._op)
                graph.add_edge(f"op{id(value)}", id(value))
            graph.add_edges_from((id(source), f"op{id(value)}") for source in value._prev)
            waiting += value._prev
    return graph.draw(format="svg", prog="dot")


def both(sizes):
    rng = random.Random(1)
    x, y = ([rng.random() for _ in range(n)] for n in (sizes[0], sizes[-1]))
    ours = Network.random(sizes, ["relu"] * (len(sizes) - 2) + ["linear"], "squared")
    return ours, MLP(sizes[0], sizes[1:]), x, y


def repeated(job, times):
    return lambda: [job() and None for _ in range(times)]


def rows():
    sys.setrecursionlimit(100_000)  # micrograd recurses
    for sizes, times, target in [
        ([2, 16, 16, 1], 100, 8),
        ([5, 9, 3], 200, 2),
        ([784, 100, 10], 2, 30),
    ]:
        ours, theirs, x, y = both(sizes)
        jobs = partial(ours.train_step, x, y, 1e-4), partial(micrograd_step, theirs, x, y)
        mine, peers = (t / times for t in seconds(*(repeated(job, times) for job in jobs)))
        yield Row(
            f"scalar step, {'-'.join(map(str, sizes))}", "Python", mine, "micrograd", peers, target
        )
    for sizes, target in [([2, 3, 2], 2), ([2, 16, 16, 1], 10)]:
        ours, theirs, x, y = both(sizes)
        step = partial(take_step, ours, inputs=x, targets=y, learning_rate=0.1)
        mine, peers = seconds(
            lambda step=step: draw(step()).svg(), partial(micrograd_picture, theirs, x, y), rounds=7
        )
        what = f"step and picture, {'-'.join(map(str, sizes))}"
        yield Row(what, "Python", mine, "micrograd + dot", peers, target)
