"""A free expression graph. `dot` chooses the places, and the cards are drawn there."""

from dataclasses import replace
from typing import Any

import graphviz

from micrograd_net.errors import InputError
from micrograd_net.graph.node import Node
from micrograd_net.graph.sweeps import Graph
from micrograd_net.teaching.frames import graph_frames
from micrograd_net.teaching.graph_working import GraphWorking
from micrograd_net.teaching.notation import NumberFormat, pretty
from micrograd_net_viz import engine
from micrograd_net_viz.cards import Card, Cell, caption, header
from micrograd_net_viz.scene import MARGIN, Panel, Point, Scene, Text, Wire, shortened
from micrograd_net_viz.surround import TITLE_BOTTOM, footer_top, title_marks
from micrograd_net_viz.theme import FONT, SMALLEST_TEXT, Colour

MAX_NODES = 150
_MOST_ON_A_SLIDE = 60


def graph_scene(graph: Graph, numbers: NumberFormat) -> Scene:
    """On a slide if it fits with readable text; otherwise the picture grows."""
    if max(len(graph.nodes), len(graph.wires) // 2) > MAX_NODES:
        raise InputError(
            f"the graph has {len(graph.nodes):,} nodes and {len(graph.wires):,} wires; "
            f"a picture holds at most {MAX_NODES} and {2 * MAX_NODES}."
        )
    working = GraphWorking(graph, longest_sum=6)
    output = shortened(pretty(working.value(graph.output).symbol), 24, 200)
    scene = Scene(f"The graph of {output}", _legend(output), lambda by: graph_frames(working))
    scene.add(*title_marks(scene.description, "Values flow right, and gradients flow left."))

    top = TITLE_BOTTOM + 10
    room = scene.width - 2 * MARGIN, footer_top(scene) - 14 - top
    attempts = [*((size, True) for size in (40, 32, 26, 22)), (24, False), (22, False), (20, False)]
    for size, captions in [
        *attempts * (len(graph.nodes) <= _MOST_ON_A_SLIDE),
        (SMALLEST_TEXT, False),
    ]:
        cards = {node: _card(working, node, numbers, size, captions) for node in graph.nodes}
        layout = _laid_out(graph, cards, numbers, size)
        width, height = map(float, layout.graph_attr["bb"].split(",")[2:])
        if width <= room[0] and height <= room[1]:
            break
    scene.width += round(max(width - room[0], 0))
    scene.height += round(max(height - room[1], 0))
    left, bottom = (scene.width - width) / 2, top + (max(room[1], height) + height) / 2

    def at(position: str) -> Point:
        x, y = position.split(",")[-2:]
        return left + float(x), bottom - float(y)

    for number, card in enumerate(cards.values()):
        x, y = at(layout.get_node(f"n{number}").attr["pos"])
        outline: Colour = "backward" if graph.nodes[number] is graph.output else "line"
        scene.add(*card.marks(x - card.width / 2, y - card.height / 2, outline))
    for edge in layout.edges():
        wire = graph.wires[int(edge.attr["id"])]
        tip, *points = map(at, edge.attr["pos"].split())
        forward, joins = working.value(wire.target).quantity, (str(edge[0]), str(edge[1]))
        if not (wire.source.rule or wire.source.name):
            scene.add(Wire(tuple(points), pen=2, tip=tip, lit_by=[forward], joins=joins))
            continue
        used_by = [forward, working.gradient(wire.source).quantity]
        x, y = at(edge.attr["lp"])
        slope = Text(x, y, numbers.short(wire.slope), size, "backward", after=forward)
        scene.add(
            Wire(tuple(points), pen=2, tip=tip, lit_by=used_by, joins=joins),
            replace(slope, x=x - slope.width / 2),
        )
    return scene


def _legend(output: str) -> list[Panel]:
    forward = [
        "Each node computes its value (upper number),",
        "and writes its local derivative on each incoming wire.",
    ]
    backward = [
        f"Each node’s lower number is its gradient ∂{output}/∂node:",
        "the sum, over its outgoing wires, of the number on the wire × the next gradient.",
    ]
    return [
        Panel("1  Forward →", "forward", "forward_fill", forward, 0.42),
        Panel("2  ← Backward", "backward", "backward_fill", backward, 0.58),
    ]


def _card(
    working: GraphWorking, node: Node, numbers: NumberFormat, size: int, captions: bool
) -> Card:
    value = working.value(node)
    if not value.quantity:
        return Card([[Cell(value.symbol.strip("()"), "muted")]], size)
    formula = working.forward_line(node).in_symbols()
    title = pretty(f"{value.symbol} = {formula}" if formula else value.symbol)
    gradient = working.gradient(node)
    rows = [
        [
            caption("value", "forward"),
            Cell(numbers.fixed(value.value), "forward", quantity=value.quantity),
        ],
        [
            caption(
                shortened(pretty(gradient.symbol), size, 12 * size), "backward", "backward_fill"
            ),
            Cell(
                numbers.fixed(gradient.value),
                "backward",
                True,
                fill="backward_fill",
                quantity=gradient.quantity,
            ),
        ],
    ]
    title_row = [header(shortened(title, size, 20 * size, bold=True))]
    return Card([title_row, *(rows if captions else [row[1:] for row in rows])], size)


def _laid_out(graph: Graph, cards: dict[Node, Card], numbers: NumberFormat, size: int) -> Any:
    wire_length = size**2 / 1200  # in inches; a graph with room for large text has room for wires
    source = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "nodesep": f"{size / 72}", "ranksep": f"{wire_length}"},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"fontname": FONT, "fontsize": str(size)},
    )
    names = {node: f"n{number}" for number, node in enumerate(cards)}
    for node, card in cards.items():
        source.node(names[node], width=f"{card.width / 72}", height=f"{card.height / 72}")
    for number, wire in enumerate(graph.wires):
        label = engine.label(f"|{numbers.short(wire.slope)}|")  # the bars keep its place clear
        source.edge(names[wire.source], names[wire.target], label, id=str(number))
    return engine.laid_out(source.source, "dot")
