"""Chooses the view for a step or a graph."""

from micrograd_net.errors import InputError, choose
from micrograd_net.graph.sweeps import Graph
from micrograd_net.network.step import Step
from micrograd_net.teaching.notation import DEFAULT_DECIMALS, NumberFormat
from micrograd_net.teaching.solution import expect_step_or_graph
from micrograd_net_viz.figure import Figure
from micrograd_net_viz.graph_view import graph_scene
from micrograd_net_viz.network.view import network_scene
from micrograd_net_viz.neuron_view import neuron_scene
from micrograd_net_viz.theme import THEMES


def draw(
    subject: Step | Graph,
    *,
    neuron: str | None = None,
    sample: int | None = None,
    decimals: int = DEFAULT_DECIMALS,
    theme: str = "light",
) -> Figure:
    """The picture of a step, of the inside of one `neuron`, or of an expression graph.

    In a batch, `sample` counts from 1. `theme` is "light", "dark" or "print".
    """
    expect_step_or_graph(subject)
    numbers, colours = NumberFormat(decimals), choose("theme", theme, THEMES)
    if isinstance(subject, Graph):
        if neuron is not None or sample is not None:
            raise InputError("an expression graph has no neurons or samples to choose from.")
        return Figure.of(graph_scene(subject, numbers), colours, numbers)
    chosen = subject.problem.sample_numbered(sample)
    if neuron is None:
        return Figure.of(network_scene(subject, chosen, numbers), colours, numbers)
    name = subject.problem.neuron_named(neuron)
    return Figure.of(neuron_scene(subject, name, chosen, numbers), colours, numbers)
