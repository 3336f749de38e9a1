"""Writes marks as DOT, and tidies the SVG that Graphviz makes of it."""

from collections.abc import Sequence
from xml.etree import ElementTree

import graphviz

from micrograd_net_viz import engine
from micrograd_net_viz.scene import Box, Mark, Point, Text, Wire
from micrograd_net_viz.theme import FONT, Theme

_SVG = "http://www.w3.org/2000/svg"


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
        graph.node(name, pos=at(point), style="invis")
    for number, mark in enumerate(marks):
        name = f"m{number}"
        if isinstance(mark, Text):
            graph.node(
                name,
                engine.label(mark.text, mark.bold),
                id=name,
                pos=at((mark.x + mark.width / 2, mark.y)),
                fontsize=str(mark.size),
                fontcolor=theme[mark.colour],
            )
        elif isinstance(mark, Box):
            middle = mark.x + mark.width / 2, mark.y + mark.height / 2
            graph.node(name, id=name, pos=at(middle), **_box_style(mark, theme))
        else:
            tip = [f"e,{at(mark.tip)}"] if mark.tip else []
            graph.edge(
                *mark.joins,
                id=name,
                pos=" ".join([*tip, *map(at, mark.points)]),
                color=theme[mark.colour],
                penwidth=f"{mark.pen:.1f}",
                style="dashed" if mark.dashed else None,
            )
    return str(graph.source)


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


def svg(
    marks: Sequence[Mark], width: float, height: float, theme: Theme, description: str
) -> ElementTree.Element:
    """Each mark's group says which quantity it shows, for pages and for users' own scripts."""
    root = ElementTree.fromstring(engine.render(dot_source(marks, width, height, theme), "svg"))
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    root.attrib |= {"xmlns": _SVG, "width": f"{width:.0f}", "height": f"{height:.0f}"}
    root.attrib["aria-label"] = description
    for group in root.iter("g"):
        group[:] = [child for child in group if child.tag != "title"]  # or ids pop up as tooltips
        name = group.attrib.pop("id", "")
        if name.startswith("m"):
            _annotate(group, marks[int(name[1:])])
    return root


def _annotate(group: ElementTree.Element, mark: Mark) -> None:
    facts = {"data-after": mark.after}
    if isinstance(mark, Text):
        facts["data-quantity"] = mark.quantity
        for text in group.iter("text"):
            # A viewer with other fonts squeezes the text into its place instead of overflowing.
            text.attrib |= {"x": f"{mark.x:.1f}", "textLength": f"{mark.width:.1f}"}
            text.attrib["lengthAdjust"] = "spacingAndGlyphs"
    elif isinstance(mark, Wire):
        facts["data-lit-by"] = " ".join(mark.lit_by)
    else:
        facts["data-neuron"] = mark.neuron
    group.attrib |= {key: fact for key, fact in facts.items() if fact}
