"""Puts the network picture together: title, columns, wires and notes."""

from itertools import pairwise

from micrograd_net.network.quantities import Quantity
from micrograd_net.network.step import Step
from micrograd_net.teaching.comparison import Comparison, against_mistake
from micrograd_net.teaching.conventions import outcome
from micrograd_net.teaching.frames import step_frames
from micrograd_net.teaching.notation import NumberFormat, exact, pretty
from micrograd_net.teaching.working import Working
from micrograd_net_viz.network.columns import Column
from micrograd_net_viz.network.legend import legend
from micrograd_net_viz.network.reading import Reading
from micrograd_net_viz.network.rows import draw_rows
from micrograd_net_viz.network.tables import draw_tables
from micrograd_net_viz.scene import MARGIN, WIDTH, Scene, Text, Wire, curve, fitted, straight
from micrograd_net_viz.surround import TITLE_BOTTOM, footer_top, title_marks
from micrograd_net_viz.theme import Colour

_MOST_BOLD_WIRES = 24  # between two layers; beyond this only the largest few stand out
_NOTE_HEIGHT = 30


def network_scene(
    step: Step, sample: int, numbers: NumberFormat, comparison: Comparison | None = None
) -> Scene:
    problem, working = step.problem, Working(step, longest_sum=6)
    comparison = comparison or against_mistake(step, numbers)
    reading = Reading(step.right, sample, numbers, comparison)
    title = problem.title or f"A {problem.shape} network"
    scene = Scene(
        f"{title}: one training step",
        legend(problem),
        frames=lambda by: step_frames(working, sample, drawn, has_tables, by),
        line_of=working.line,
    )
    top, bottom = TITLE_BOTTOM + 4, footer_top(scene) - _NOTE_HEIGHT - 6

    remark = pretty(comparison.remark) if comparison else ""
    columns = draw_tables(scene, reading, top, bottom - _NOTE_HEIGHT * bool(remark))
    has_tables = columns is not None
    if columns:
        note = "Thick ring: large |δ|. Thick wire: large |∂L/∂w|." + _bias_note(step)
    else:
        remark = remark or _trend(reading)
        columns, missing = draw_rows(scene, reading, top, bottom - _NOTE_HEIGHT * bool(remark))
        note = _left_out(columns, missing)
    drawn = [name for column in columns for name in column.pieces]
    scene.add(*_wires(reading, columns, has_tables))

    room: float = WIDTH - 2 * MARGIN
    scene.add(Text(MARGIN, bottom + _NOTE_HEIGHT / 2 + 2, *fitted(note, 22, room), "muted"))
    if remark:
        last_delta = reading.of("delta", next(reversed(columns[1].pieces), "o1"))
        after = step.mistake.first_difference if step.mistake else last_delta
        y, text = bottom - _NOTE_HEIGHT / 2 + 3, fitted(remark, 24, room, bold=True)
        scene.add(
            Text(MARGIN, y, *text, "alert" if comparison else "backward", True, after=str(after))
        )

    subtitle = f"One training step with η = {exact(problem.learning_rate)}"
    subtitle += f", showing sample {sample} of {len(problem.inputs):,}." if sample else "."
    beside = [mark.x for mark in scene.marks if not isinstance(mark, Wire) and mark.y < 60]
    room = min(beside, default=WIDTH) - 2 * MARGIN
    if comparison:
        scene.add(*title_marks(comparison.headline, f"{title}. {subtitle}", room=room))
    else:
        scene.add(*title_marks(title, subtitle, f"The loss {outcome(step, numbers)}.", room))
    return scene


def _wires(reading: Reading, columns: list[Column], curved: bool) -> list[Wire]:
    """Wires between neighbouring layers, as thick as their weights' gradients on one scale."""
    largest = max(record.largest_gradient for record in reading.step.layers) or 1
    wires = []
    for before, after in pairwise(columns):
        gradients = [Quantity("grad", to, start) for to in after.pieces for start in before.pieces]
        gradients.sort(key=lambda gradient: abs(reading.step[gradient]))
        bold = len(gradients) if curved or len(gradients) <= _MOST_BOLD_WIRES else 10
        for rank, gradient in enumerate(gradients, -len(gradients)):
            _, to, start, _ = gradient
            ends = before.pieces[start].outlet, after.pieces[to].inlet(start)
            used_by = [reading.of("z", to), reading.of("delta", start), reading.of("grad_a", start)]
            is_bold = rank >= -bold
            colour: Colour = "line" if is_bold else "faint"
            is_marked = bool(reading.comparison and gradient in reading.comparison.marked)
            wires.append(
                Wire(
                    curve(*ends) if curved else straight(*ends),
                    "alert" if is_marked else colour,
                    1.2 + 5 * abs(reading.step[gradient]) / largest if is_bold else 1,
                    dashed=is_marked,
                    after=str(gradient),
                    lit_by=[*map(str, [*used_by, gradient, gradient._replace(kind="new")])],
                    joins=(start, to),
                )
            )
    return wires


def _bias_note(step: Step) -> str:
    biased = [layer for layer in step.problem.layers if layer.bias is not None]
    kinds = {
        " and ".join(
            ["shared by its layer"] * layer.shares_bias + ["frozen"] * (not layer.train_bias)
        ): None
        for layer in biased
        if layer.shares_bias or not layer.train_bias
    }
    if not kinds:
        return ""
    summed = "; a shared bias’s gradient is the sum over the layer" * any(
        x.shares_bias for x in biased
    )
    return f"   * This bias is {', or '.join(kinds)}{summed}."


def _left_out(columns: list[Column], missing: list[str]) -> str:
    missing = ["the weights’ numbers", *missing]
    if any(column.footnote for column in columns[1:]):
        missing.append("neurons with smaller |δ|")
    if columns[0].footnote:
        missing.append("inputs with smaller |x|")
    return f"Bar: |δ|, on one scale. Thick wire: large |∂L/∂w|. Left out: {'; '.join(missing)}."


def _trend(reading: Reading) -> str:
    """Say so if δ shrinks or grows tenfold on its way back through a deep network."""
    layers = reading.step.layers
    first, last = (layers[i].mean_abs_delta(reading.sample) for i in (0, -1))
    if len(layers) < 3 or last / 10 <= first <= last * 10:
        return ""
    verb = "vanish" if first < last else "grow"
    start, end = map(reading.numbers.fixed, (last, first))
    return f"The deltas {verb} going back: mean |δ| is {start} at the output and {end} in layer 1."
