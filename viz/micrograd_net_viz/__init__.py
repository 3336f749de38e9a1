"""Pictures, slides, pages and notes for micrograd-net."""

from micrograd_net_viz.drawing import draw
from micrograd_net_viz.export import save
from micrograd_net_viz.figure import Figure

__all__ = ["Figure", "draw", "save"]
