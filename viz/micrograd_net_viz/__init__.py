"""Pictures, slides, pages and notes for micrograd-net."""

from micrograd_net_viz.check_views import draw_check, error_plot
from micrograd_net_viz.drawing import draw
from micrograd_net_viz.export import save
from micrograd_net_viz.figure import Figure

__all__ = ["Figure", "draw", "draw_check", "error_plot", "save"]
