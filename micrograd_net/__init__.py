"""Backpropagation for teaching: scalar graphs, hand-derived rules, and every number of a step.

>>> step = take_step("mazur")
>>> round(step["delta.o1"], 4)
0.1385

Pictures, pages and notes are in `micrograd_net_viz`.
"""

from micrograd_net.errors import DivergenceError, InputError
from micrograd_net.graph.expression import differentiate
from micrograd_net.graph.node import Node
from micrograd_net.graph.sweeps import Graph
from micrograd_net.network.network import Network
from micrograd_net.network.neuron import Layer, Neuron
from micrograd_net.network.problem import Problem
from micrograd_net.network.problem_file import example_text, examples, load_problem
from micrograd_net.network.step import Step, take_step
from micrograd_net.rules.activations import Activation
from micrograd_net.rules.losses import Loss
from micrograd_net.teaching.text import worked

__all__ = [
    "Activation",
    "DivergenceError",
    "Graph",
    "InputError",
    "Layer",
    "Loss",
    "Network",
    "Neuron",
    "Node",
    "Problem",
    "Step",
    "differentiate",
    "example_text",
    "examples",
    "load_problem",
    "take_step",
    "worked",
]
