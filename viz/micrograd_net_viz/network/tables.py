"""The fullest form of the network picture: every weight, in a table beside its neuron."""

from dataclasses import replace
from math import hypot

from micrograd_net.network.quantities import BIAS, Quantity
from micrograd_net.teaching.conventions import layer_title
from micrograd_net.teaching.notation import pretty
from micrograd_net_viz.cards import Card, Cell, header, match_columns
from micrograd_net_viz.network.columns import Column, Piece, heading, place, spare_width
from micrograd_net_viz.network.reading import Reading
from micrograd_net_viz.scene import MARGIN, WIDTH, Box, Mark, Scene, Wire, straight
from micrograd_net_viz.theme import SMALLEST_TEXT

_MOST_ROWS = 26  # of all of a layer's tables together; no more fit at the smallest size


def draw_tables(scene: Scene, reading: Reading, top: float, bottom: float) -> list[Column] | None:
    """Draw the largest version that fits and return its columns, or return None if none does."""
    layers = reading.problem.layers
    if len(layers) > 3 or any(layer.size * (layer.fan_in + 1) > _MOST_ROWS for layer in layers):
        return None
    for size in (30, 28, 26, 25, 24, 23, 22, 21, 20, 19, SMALLEST_TEXT):
        columns = [_inputs(reading, size), *(_layer(reading, i, size) for i in range(len(layers)))]
        targets, loss = _target_cards(reading, size)
        beside = loss.width + 2.4 * size  # with an arrow on each side
        spare = spare_width(columns) - beside
        room = bottom - top - max(column.heading.height for column in columns)
        pitch = max(card.height for card in targets.values()) + loss.height + 0.6 * size
        if (
            spare >= len(layers) * (4.2 if size > 22 else 2.4) * size
            and all(column.height(gap=0.5 * size) <= room for column in columns)
            and pitch * max(len(targets), 2) <= room
        ):
            place(scene, columns, top, bottom, spare)
            _draw_loss(scene, reading, columns[-1], targets, loss, top)
            return columns
    return None


def _inputs(reading: Reading, size: int) -> Column:
    cards = {}
    for name in reading.problem.names[0]:
        value = replace(reading.cell(reading.of("a", name)), align="centre")
        rows = [[header(pretty(name), fill=None)], [value]]
        label = reading.label(name, size, room=10 * size)
        rows[1:1] = [[header(label, fill=None)]] if label else []
        cards[name] = Card(rows, size, padding=0, leading=1.25)
    labelled = any(name in reading.problem.labels for name in cards)
    width = max(card.width for card in cards.values()) + 1.1 * size

    def piece(card: Card) -> Piece:
        height = card.height + 0.6 * size if labelled else max(width, card.height + size)

        def marks(x: float, y: float) -> list[Mark]:
            body = Box(
                x,
                y,
                width,
                height,
                "forward_fill",
                "forward",
                2,
                "rounded" if labelled else "ellipse",
            )
            return [
                body,
                *card.marks(x + (width - card.width) / 2, y + (height - card.height) / 2, None),
            ]

        return Piece(width, height, marks)

    title = heading([Cell("Inputs", "muted", bold=True)], size)
    return Column(title, {name: piece(card) for name, card in cards.items()})


def _layer(reading: Reading, layer: int, size: int) -> Column:
    problem, names = reading.problem, reading.problem.names[layer + 1]
    tables = [_weights(reading, name, size) for name in names]
    cores = [_core(reading, name, size) for name in names]
    match_columns(tables)
    match_columns(cores)
    # The top row is a short name, so the circle need only clear the corners of the bottom one.
    diameter = hypot(cores[0].width, cores[0].height - 1.5 * size) + 0.5 * size
    diameter = max(diameter, cores[0].height + 1.4 * size)
    pieces = {
        name: _neuron(reading, name, table, core, diameter)
        for name, table, core in zip(names, tables, cores, strict=True)
    }
    title = f"{layer_title(problem, layer).capitalize()} ({problem.layers[layer].activation.name})"
    return Column(heading([Cell(title, "muted", bold=True)], size), pieces)


def _weights(reading: Reading, name: str, size: int) -> Card:
    step = reading.step
    layer = reading.problem.layers[reading.problem.places[name][0]]
    gradient, last = reading.comparison.headings if reading.comparison else ("∂L/∂w", "new w")
    rows = [
        [
            Cell("from", "muted", bold=True, align="left", fill="panel"),
            header("w", align="right"),
            Cell(gradient, "backward", bold=True, fill="panel"),
            header(last, align="right"),
        ]
    ]
    for source in step.sources_of(name):
        label = pretty(source) + "*" * (
            source == BIAS and (layer.shares_bias or not layer.train_bias)
        )
        numbers = [reading.cell(step.parameter(k, name, source)) for k in ("w", "grad", "new")]
        if reading.comparison:
            numbers[1:] = reading.compared(step.parameter("grad", name, source))
        rows.append([Cell(label, "muted", align="left"), *numbers])
    return Card(rows, size, padding=0.3)


def _core(reading: Reading, name: str, size: int) -> Card:
    rows = reading.of_neuron(["z", "a", "delta"], name, filled=False)
    return Card([[header(pretty(name), fill=None)], *rows], size, padding=0.22, leading=1.25)


def _neuron(reading: Reading, name: str, table: Card, core: Card, diameter: float) -> Piece:
    height, link = max(table.height, diameter), 0.55 * table.size
    table_top = (height - table.height) / 2

    def marks(x: float, y: float) -> list[Mark]:
        left, middle = x + table.width + link, y + height / 2
        circle = left, middle - diameter / 2, diameter, diameter
        pen, delta = 1.5 + 6 * reading.delta_share(name), str(reading.of("delta", name))
        core_top = middle - core.height / 2 - 0.4 * core.size
        return [
            Wire(straight((left - link, middle), (left, middle)), pen=2),
            *table.marks(x, y + table_top),
            Box(*circle, "paper", "line", shape="ellipse", neuron=name),
            Box(*circle, None, "backward", pen, "ellipse", after=delta),
            *core.marks(left + (diameter - core.width) / 2, core_top, outline=None),
        ]

    sources = reading.step.sources_of(name)
    inlets = {source: table_top + table.middle_of(row) for row, source in enumerate(sources, 1)}
    return Piece(table.width + link + diameter, height, marks, inlets, diameter)


def _target_cards(reading: Reading, size: int) -> tuple[dict[str, Card], Card]:
    targets = {}
    for name in reading.problem.names[-1]:
        label = reading.label(name, size, room=9 * size)
        rows = [[header(label)]] if label else []
        rows.append(reading.labelled("y", reading.of("y", name)))
        if not reading.problem.is_fused:
            rows.append(reading.labelled("∂L/∂a", reading.of("grad_a", name)))
        targets[name] = Card(rows, size, padding=0.3)
    loss = _loss_card(reading, size)
    match_columns([*targets.values(), loss])
    return targets, loss


def _loss_card(reading: Reading, size: int) -> Card:
    losses = {"sample": reading.of("loss")} if reading.sample else {}
    rows = [reading.labelled(*named) for named in (losses | {"L": Quantity("loss")}).items()]
    return Card([[header("Loss", fill="forward_fill")], *rows], size, padding=0.3)


def _draw_loss(
    scene: Scene,
    reading: Reading,
    outputs: Column,
    targets: dict[str, Card],
    loss: Card,
    top: float,
) -> None:
    """A target beside each output, and the loss in the gap nearest their middle."""
    size, neurons = loss.size, outputs.pieces
    left = outputs.x + outputs.width + 1.2 * size
    right, levels = left + loss.width, [piece.outlet[1] for piece in neurons.values()]
    tallest = max(card.height for card in targets.values())
    half = len(levels) // 2
    loss_level = (
        (levels[half - 1] + levels[half]) / 2
        if half
        else levels[0] + tallest / 2 + loss.height / 2 + size
    )
    bus = min(right + 1.1 * size, WIDTH - MARGIN)

    title = heading([Cell("Targets", "muted", bold=True)], size)
    scene.add(*title.marks(left + (loss.width - title.width) / 2, top, outline=None))
    for name, card in targets.items():
        start = neurons[name].outlet
        used = [
            str(reading.of(kind, n))
            for kind, n in [("loss", ""), ("grad_a", name), ("delta", name)]
        ]
        to_loss = straight(
            (right, start[1]), (bus, start[1]), (bus, loss_level), (right + 10, loss_level)
        )
        scene.add(
            Wire(straight(start, (left - 10, start[1])), tip=(left, start[1]), lit_by=used),
            Wire(to_loss, tip=(right, loss_level), lit_by=used),
            *card.marks(left, start[1] - card.height / 2),
        )
    scene.add(*loss.marks(left, loss_level - loss.height / 2, outline="forward"))
    if reading.problem.is_fused:
        first, last = next(iter(neurons.values())), next(reversed(neurons.values()))
        x, y = first.x + first.width - first.core_width - 0.3 * size, first.y - 0.2 * size
        end = max(last.y + last.height, loss_level + loss.height / 2) + 0.2 * size
        scene.add(
            Box(x, y, bus + 0.4 * size - x, end - y, None, "backward", 2, "rounded", dashed=True)
        )
