"""Writes marks as DOT, and tidies the SVG that Graphviz makes of it."""

import re
from collections.abc import Sequence
from html import escape

import graphviz

from micrograd_net_viz import engine
from micrograd_net_viz.scene import Box, Mark, Point, Text, Wire
from micrograd_net_viz.theme import FONT, Theme

# Graphviz escapes every < in text. A group's title is dropped, or its id would pop up as a tooltip.
_GROUP = re.compile(r'<g id="m(\d+)" class="(\w+)">\s*<title>[^<]*</title>\s*((?:<(?!/g>)[^<]*)*)')
_LEFT_END = re.compile(r' x="[^"]*"')


def dot_source(marks: Sequence[Mark], width: float, height: float, theme: Theme) -> str:
    """Every position is pinned, so any Graphviz program draws the same picture."""

    def at(point: Point) -> str:
        return f"{point[0]:.1f},{height - point[1]:.1f}"

    graph = graphviz.Digraph(
        graph_attr={
            "layout": "nop2",
            "notranslate": "true",
            "outputorder": "edgesfirst",
            "bgcolor": theme.paper,
            "dpi": "72",
            "viewport": f"{width:.0f},{height:.0f},1,{width / 2},{height / 2}",
            "pad": "0",
        },
        node_attr={"shape": "plain", "label": "", "fontname": FONT},
    )
    ends = {
        name: point
        for wire in marks
        if isinstance(wire, Wire)
        for name, point in zip(wire.joins, (wire.points[0], wire.points[-1]), strict=True)
    }
    for name, point in ends.items():
        graph.body.append(_statement(name, pos=at(point), style="invis"))
    for number, mark in enumerate(marks):
        name = f"m{number}"
        if isinstance(mark, Text):
            statement = _statement(
                name,
                engine.label(mark.text, mark.bold),
                id=name,
                pos=at((mark.x + mark.width / 2, mark.y)),
                fontsize=str(mark.size),
                fontcolor=theme[mark.colour],
            )
        elif isinstance(mark, Box):
            middle = mark.x + mark.width / 2, mark.y + mark.height / 2
            statement = _statement(name, id=name, pos=at(middle), **_box_style(mark, theme))
        else:
            tip = [f"e,{at(mark.tip)}"] if mark.tip else []
            statement = _statement(
                " -> ".join(mark.joins),
                id=name,
                pos=" ".join([*tip, *map(at, mark.points)]),
                color=theme[mark.colour],
                penwidth=f"{mark.pen:.1f}",
                style="dashed" if mark.dashed else "solid",
            )
        graph.body.append(statement)
    return str(graph.source)


def _statement(subject: str, label: str = '""', **attributes: str) -> str:
    """Only a label holds users' text. The rest is ours, and need not be searched for quotes."""
    settings = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"\t{subject} [label={label}{settings}]\n"


def _box_style(box: Box, theme: Theme) -> dict[str, str]:
    styles = {"filled": box.fill, "rounded": box.shape == "rounded", "dashed": box.dashed}
    return {
        "shape": "ellipse" if box.shape == "ellipse" else "box",
        "fixedsize": "shape",
        "width": f"{box.width / 72:.3f}",
        "height": f"{box.height / 72:.3f}",
        "style": ",".join(style for style, wanted in styles.items() if wanted),
        "fillcolor": theme[box.fill or "paper"],
        "color": theme[box.outline or box.fill or "paper"],
        "penwidth": f"{box.pen if box.outline else 0:.1f}",
    }


def svg(marks: Sequence[Mark], width: float, height: float, theme: Theme, description: str) -> str:
    """Each mark's group says which quantity it shows, for pages and for users' own scripts."""
    drawn = engine.render(dot_source(marks, width, height, theme), "svg").decode()
    drawn = drawn.replace("&#45;", "-")  # so that a search of the file finds what it shows
    groups = "".join(
        _group(marks[int(number)], kind, shapes) for number, kind, shapes in _GROUP.findall(drawn)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" aria-label="{escape(description)}">\n'
        f'<rect width="100%" height="100%" fill="{theme.paper}"/>\n'
        f'<g class="graph" transform="translate(0 {height:.1f})">\n{groups}</g>\n</svg>\n'
    )


def _group(mark: Mark, kind: str, shapes: str) -> str:
    facts = {"class": kind, "data-after": mark.after}
    if isinstance(mark, Text):
        facts["data-quantity"] = mark.quantity
        # A viewer with other fonts squeezes the text into its place instead of overflowing.
        fit = f' x="{mark.x:.1f}" textLength="{mark.width:.1f}" lengthAdjust="spacingAndGlyphs"'
        shapes = _LEFT_END.sub(fit, shapes, count=1)
    elif isinstance(mark, Wire):
        facts["data-lit-by"] = " ".join(mark.lit_by)
    else:
        facts["data-neuron"] = mark.neuron
    attributes = "".join(f' {name}="{escape(fact)}"' for name, fact in facts.items() if fact)
    return f"<g{attributes}>{shapes}</g>\n"
