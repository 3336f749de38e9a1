"""The network for a sheet. It is drawn from the problem alone, so it cannot hold an answer."""

from itertools import pairwise
from typing import NamedTuple

from micrograd_net.errors import InputError
from micrograd_net.network.problem import Problem
from micrograd_net.network.quantities import BIAS
from micrograd_net.teaching.notation import exact
from micrograd_net_viz import dot
from micrograd_net_viz.cards import Card, Cell, caption, header, match_columns
from micrograd_net_viz.network.columns import Column, Piece, heading, place
from micrograd_net_viz.scene import MARGIN, Box, Mark, Scene, Wire, curve, straight
from micrograd_net_viz.theme import THEMES

# Two pixels to the point, so the text is 10 pt.
_WIDTH, _TALLEST, _SIZE, _DIAMETER = 1000, 760, 20, 52
MOST_NEURONS_IN_A_LAYER, MOST_LAYERS = 12, 8


class Picture(NamedTuple):
    svg: str
    points: float  # its width on paper
    has_weights: bool


def sheet_picture(problem: Problem) -> Picture:
    """With each weight at the end of its wire, if that fits the page."""
    if max(problem.sizes) > MOST_NEURONS_IN_A_LAYER or len(problem.layers) > MOST_LAYERS:
        raise InputError(
            f"a {problem.shape} network is too large for a sheet. The limits are {MOST_LAYERS} "
            f"layers, and {MOST_NEURONS_IN_A_LAYER} neurons or inputs in each."
        )
    for has_weights in (True, False):
        columns = [_column(problem, k, has_weights) for k in range(len(problem.names))]
        spare = _WIDTH - sum(column.width for column in columns)
        height = columns[0].heading.height + max(column.height(gap=14) for column in columns)
        if spare >= 55 * len(problem.layers) and height <= _TALLEST:
            break
    scene = Scene(f"A {problem.shape} network", [], lambda by: [], width=_WIDTH + 2 * MARGIN)
    place(scene, columns, 0, height, spare)
    for before, after in pairwise(columns):
        for start, source in before.pieces.items():
            for to, piece in after.pieces.items():
                points = (curve if has_weights else straight)(source.outlet, piece.inlet(start))
                scene.add(Wire(points, joins=(start, to)))
    svg = dot.svg(scene.marks, scene.width, height, THEMES["print"], scene.description)
    return Picture(svg, scene.width / 2, has_weights)


def weights_table(problem: Problem, k: int) -> list[list[str]]:
    """Layer k's weights, with a row for each neuron and a column for each of its sources."""
    layer = problem.layers[k]
    rows = [["", *problem.names[k], *[BIAS] * bool(layer.biases)]]
    for i, name in enumerate(problem.names[k + 1]):
        bias = layer.biases if layer.shares_bias else layer.biases[i : i + 1]
        rows.append([name, *map(exact, layer.weights[i] + bias)])
    return rows


def _column(problem: Problem, k: int, has_weights: bool) -> Column:
    names, title = problem.names[k], problem.layers[k - 1].activation.name if k else "inputs"
    tables: list[Card | None] = [None] * len(names)
    sources: list[str] = []
    if k and has_weights:
        (_, *sources), *rows = weights_table(problem, k - 1)
        cards = [
            Card(
                [[caption(s), Cell(w)] for s, w in zip(sources, row[1:], strict=True)],
                _SIZE,
                leading=1.3,
            )
            for row in rows
        ]
        match_columns(cards)
        tables = [*cards]
    pieces = {
        name: _neuron(name, table, sources) for name, table in zip(names, tables, strict=True)
    }
    return Column(heading([header(title[:11], fill=None)], _SIZE), pieces)


def _neuron(name: str, table: Card | None, sources: list[str]) -> Piece:
    left = table.width + 12 if table else 0
    height = max(table.height if table else 0, _DIAMETER)
    top = (height - table.height) / 2 if table else 0
    label = Card([[header(name, fill=None)]], _SIZE, padding=0)

    def marks(x: float, y: float) -> list[Mark]:
        middle = y + height / 2
        made: list[Mark] = [
            Box(
                x + left, middle - _DIAMETER / 2, _DIAMETER, _DIAMETER, "paper", "ink", 2, "ellipse"
            ),
            *label.marks(x + left + (_DIAMETER - label.width) / 2, middle - label.height / 2, None),
        ]
        if table:
            link = Wire(straight((x + table.width, middle), (x + left, middle)), pen=2)
            made += [link, *table.marks(x, y + top)]
        return made

    inlets = {s: top + table.middle_of(row) for row, s in enumerate(sources)} if table else {}
    return Piece(left + _DIAMETER, height, marks, inlets)
