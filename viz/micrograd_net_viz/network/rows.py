"""The compact forms of the network picture: a row or a small card per neuron, and no weights."""

from dataclasses import dataclass, replace
from itertools import product

from micrograd_net.network.quantities import Quantity
from micrograd_net.teaching.notation import pretty
from micrograd_net_viz.cards import Card, Cell, header, match_columns
from micrograd_net_viz.network.columns import Column, heading, piece_of, place, spare_width
from micrograd_net_viz.network.reading import Reading
from micrograd_net_viz.scene import MARGIN, WIDTH, Box, Scene
from micrograd_net_viz.theme import SMALLEST_TEXT

_MOST_OF_A_SELECTION = 12  # more would only thicken the wires
_MOST_LAYERS = 9
_LEADING, _GAP = 1.42, 0.25


@dataclass(frozen=True)
class Form:
    kinds: tuple[str, ...]  # the forward values shown beside δ
    stacked: bool  # narrow and tall, for deep networks
    size: int


def draw_rows(
    scene: Scene, reading: Reading, top: float, bottom: float
) -> tuple[list[Column], list[str]]:
    """Draw the most telling form that fits. Returns its columns, and what it leaves out."""
    count = len(reading.problem.layers)
    room = bottom - top
    shapes = product([("z", "a"), ("a",), ()], [False, True], [26, 24, 22, 20, SMALLEST_TEXT])
    forms = sorted((Form(*shape) for shape in shapes), key=lambda f: _merit(reading, f, room))[::-1]
    for kept in range(min(count, _MOST_LAYERS), 0, -1):
        layers = [*range(kept // 2), *range(count - (kept + 1) // 2, count)]
        for form in forms:
            columns = _columns(reading, form, layers, room)
            if columns:
                place(scene, columns, top, bottom, spare_width(columns))
                _draw_loss(scene, reading, columns[-1])
                missing = [kind for kind in "za" if kind not in form.kinds]
                return columns, missing + [f"{count - kept:,} middle layers"] * (kept < count)
    raise AssertionError("one layer always fits")


def _capacity(reading: Reading, form: Form, layer: int, room: float) -> int:
    """How many of a layer's neurons are shown."""
    rows = 1
    if form.stacked:
        is_output = layer == len(reading.problem.layers) - 1
        labelled = is_output and bool(reading.problem.output_names)
        compared = {*form.kinds, "delta"} & {
            *(reading.comparison.kinds if reading.comparison else ())
        }
        rows = 2 if layer < 0 else 2 + len(form.kinds) + len(compared) + is_output + labelled
    room -= 3 * 1.3 * form.size
    pitch, wanted = (rows * _LEADING + _GAP) * form.size, reading.problem.sizes[layer + 1]
    if wanted * pitch <= room:
        return wanted
    return max(min(int((room - 1.3 * form.size) / pitch), _MOST_OF_A_SELECTION), 1)


def _merit(reading: Reading, form: Form, room: float) -> tuple[float, ...]:
    """First show every neuron, or else ten a layer; then more about each; then larger text."""
    inputs, *sizes = reading.problem.sizes
    shown = [_capacity(reading, form, layer, room) for layer in range(len(sizes))]
    complete = sum(count == size for count, size in zip(shown, sizes, strict=True))
    selected = sum(min(count, 10) for count in shown)
    all_inputs = _capacity(reading, form, -1, room) == inputs
    return complete, selected, all_inputs, len(form.kinds), form.size, not form.stacked


def _columns(reading: Reading, form: Form, layers: list[int], room: float) -> list[Column] | None:
    columns = []
    gaps = len(layers) * (2 if form.stacked else 3.5) * form.size
    for previous, layer in zip([-2, -1, *layers], [-1, *layers], strict=False):
        if layer > previous + 1:
            dots = [Cell(text, "muted", align="centre") for text in ("⋯", "layers", "left out")]
            dots[1] = replace(dots[1], text=f"{layer - previous - 1:,} layers")
            columns.append(Column(heading(dots, form.size), {}))
        columns.append(_column(reading, form, layer, room))
        if spare_width(columns) < gaps:
            return None
    return columns


def _column(reading: Reading, form: Form, layer: int, room: float) -> Column:
    names = reading.largest(layer, _capacity(reading, form, layer, room))
    cards = [_card(reading, form, layer, name) for name in names]
    match_columns(cards)
    pieces = {
        n: piece_of(card, n if layer >= 0 else "") for n, card in zip(names, cards, strict=True)
    }
    more = reading.problem.sizes[layer + 1] - len(names)
    footnote = heading([Cell(f"+ {more:,} more", "muted")], form.size) if more else None
    return Column(heading(_heading(reading, form, layer, names[-1]), form.size), pieces, footnote)


def _heading(reading: Reading, form: Form, layer: int, last: str) -> list[Cell]:
    problem = reading.problem
    if layer < 0:
        return [Cell("Inputs", "muted", bold=True, align="centre")]
    title = "Output" if layer == len(problem.layers) - 1 else f"Layer {layer + 1}"
    mean = reading.numbers.fixed(reading.step.layers[layer].mean_abs_delta(reading.sample))
    title, after = (
        f"{title}, {problem.layers[layer].activation.name}",
        str(reading.of("delta", last)),
    )
    if form.stacked:
        size = [Cell("mean |δ|", "backward"), Cell(mean, "backward", bold=True, after=after)]
    else:
        size = [Cell(f"mean |δ| = {mean}", "backward", after=after)]
    return [replace(cell, align="centre") for cell in [Cell(title, "muted", bold=True), *size]]


def _card(reading: Reading, form: Form, layer: int, name: str) -> Card:
    room = (7 if form.stacked else 10) * form.size
    title = header(reading.name(name, form.size, room), align="left")
    if layer < 0:
        cells = [replace(title, fill="forward_fill"), reading.cell(reading.of("a", name))]
        return Card(
            [[cell] for cell in cells] if form.stacked else [cells], form.size, leading=_LEADING
        )

    delta = reading.of("delta", name)
    bar = Cell(bar=reading.delta_share(name), fill="backward_fill", after=str(delta))
    pairs = reading.of_neuron([*form.kinds, "delta"], name)
    target = [reading.labelled("y", reading.of("y", name))] if name.startswith("o") else []
    if not form.stacked:
        row = [title, *(c for pair in pairs for c in pair), bar, *(c for p in target for c in p)]
        return Card([row], form.size, padding=0.28, leading=_LEADING)
    label = reading.label(name, form.size, room)
    top = [header(pretty(name), align="left"), replace(bar, fill="panel")]
    rows = [top, *([[header(label, align="left")]] if label else []), *pairs, *target]
    return Card(rows, form.size, padding=0.3, leading=_LEADING)


def _draw_loss(scene: Scene, reading: Reading, outputs: Column) -> None:
    """There is no room for a column of its own, so the loss stands beside the title."""
    losses = {"this sample": reading.of("loss")} if reading.sample else {}
    cells = [
        c
        for named in (losses | {"Loss L": Quantity("loss")}).items()
        for c in reading.labelled(*named)
    ]
    card = Card([[replace(cell, fill="forward_fill") for cell in cells]], 24)
    scene.add(*card.marks(WIDTH - MARGIN - card.width, 26, outline="forward"))
    if reading.problem.is_fused:
        first, last = next(iter(outputs.pieces.values())), next(reversed(outputs.pieces.values()))
        height = last.y + last.height - first.y
        box = first.x - 6, first.y - 3, first.width + 12, height + 6
        scene.add(Box(*box, None, "backward", 2, "rounded", dashed=True))
