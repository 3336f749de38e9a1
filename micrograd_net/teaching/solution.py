"""A whole worked solution, laid out once for the terminal, Markdown and LaTeX to print."""

from dataclasses import dataclass, field
from itertools import groupby, islice

from micrograd_net.errors import InputError, expect
from micrograd_net.graph.sweeps import Graph
from micrograd_net.network.quantities import Quantity
from micrograd_net.network.step import Step
from micrograd_net.teaching.comparison import side_by_side
from micrograd_net.teaching.conventions import Convention, conventions, outcome
from micrograd_net.teaching.graph_working import GraphWorking
from micrograd_net.teaching.lines import Line
from micrograd_net.teaching.notation import NumberFormat
from micrograd_net.teaching.working import Working

MOST_LINES = 300  # more than anyone works by hand; past this a solution is summarised

PHASES = {
    "z": "Forward",
    "a": "Forward",
    "loss": "Loss",
    "grad_a": "Backward",
    "delta": "Backward",
    "grad": "Gradients",
    "new": "Update",
}


@dataclass(frozen=True)
class Section:
    heading: str
    lines: list[Line] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)  # a header row first
    remark: str = ""


@dataclass(frozen=True)
class Solution:
    title: str
    conventions: list[Convention]
    sections: list[Section]
    conclusion: str
    numbers: NumberFormat


def expect_step_or_graph(subject: object) -> None:
    expect(subject, Step | Graph, "a step from take_step, or a graph from differentiate")


def solve(
    subject: Step | Graph,
    numbers: NumberFormat,
    *,
    neuron: str | None = None,
    sample: int | None = None,
    full: bool = False,
) -> Solution:
    """Every line, or those of one neuron or one sample. Too many are summarised, unless `full`."""
    if isinstance(subject, Step):
        return _solve_step(subject, numbers, neuron, sample, full)
    if neuron is not None or sample is not None:
        raise InputError("an expression graph has no neurons or samples to choose from.")
    return _solve_graph(subject, numbers, full)


def _solve_step(
    step: Step, numbers: NumberFormat, neuron: str | None, sample: int | None, full: bool
) -> Solution:
    problem, mistaken, step = step.problem, step, step.right
    working = Working(mistaken, None) if full else Working(mistaken)
    asked_for_lines = full or neuron is not None
    chosen = None if sample is None else problem.sample_numbered(sample)
    if neuron is None:
        quantities = step.quantities()
    else:
        quantities = iter(neuron_quantities(step, problem.neuron_named(neuron)))
    wanted = (q for q in quantities if chosen is None or q.sample in (0, chosen))
    listed = list(islice(wanted, None if full else MOST_LINES + 1))

    sections = [_given(step, numbers, chosen)]
    if len(listed) > MOST_LINES and not full:
        chosen = problem.sample_numbered(sample)
        neuron = problem.neuron_named(neuron) if neuron else _largest_delta(step, chosen)
        own = [q for q in neuron_quantities(step, neuron) if q.sample in (0, chosen)]
        sources = sorted((q for q in own if q.kind == "grad"), key=lambda q: -abs(step[q]))
        kept = {"", *(q.source for q in sources[:3])}
        listed = [q for q in own if q.source in kept]
        sections = [_summary(step, numbers, neuron)]

    for (phase, of_sample), group in groupby(working.with_helpers(listed), key=_phase):
        heading = f"{phase}, sample {of_sample}" if of_sample else phase
        sections.append(Section(heading, [working.line(q) for q in group]))
    rounding = f"shown to {numbers.decimals} decimals, but carried in full"
    stated = [*conventions(problem), Convention("Numbers", "", rounding)]
    title, conclusion = problem.title or "One training step", f"The loss {outcome(step, numbers)}."
    if made := mistaken.mistake:
        title += f", with the mistake {made.name}"
        stated.append(Convention("Mistake", "", f"{made}. {made.explanation}"))
        finer = numbers.telling_apart(step.loss_after or 0, mistaken.loss_after or 0)
        conclusion = (
            f"The loss {outcome(step, finer)}. With the mistake, it {outcome(mistaken, finer)}."
        )
        table = side_by_side(mistaken, numbers, None if full else MOST_LINES)
        sections = [
            *(sections if asked_for_lines else [s for s in sections[:1] if s.heading == "Given"]),
            Section("Side by side", table=table),
            Section("Where it first goes wrong", [working.line(made.first_difference)]),
        ]
    return Solution(title, stated, sections, conclusion, numbers)


def neuron_quantities(step: Step, neuron: str) -> list[Quantity]:
    """One neuron's part of the step, in the order of working."""
    samples, sources = step.problem.samples, step.sources_of(neuron)
    return [
        *(Quantity(kind, neuron, "", sample) for sample in samples for kind in "za"),
        Quantity("loss"),
        *(Quantity("delta", neuron, "", sample) for sample in samples),
        *(step.parameter(kind, neuron, source) for kind in ("grad", "new") for source in sources),
    ]


def _phase(q: Quantity) -> tuple[str, int]:
    return PHASES[q.kind], 0 if q.kind == "loss" else q.sample


def _largest_delta(step: Step, sample: int) -> str:
    neurons = (name for names in step.problem.names[1:] for name in names)
    return max(neurons, key=lambda name: abs(step[Quantity("delta", name, "", sample)]))


def _given(step: Step, numbers: NumberFormat, chosen: int | None) -> Section:
    def listed(row: tuple[float, ...]) -> str:
        return "(" + ", ".join([*map(numbers.short, row[:12]), *"…" * (len(row) > 12)]) + ")"

    problem = step.problem
    rows = [
        [str(sample or 1), listed(x), listed(y)]
        for sample, x, y in zip(problem.samples, problem.inputs, problem.targets, strict=True)
        if chosen in (None, sample)
    ]
    return Section("Given", table=[["sample", "inputs x", "targets y"], *rows])


def _summary(step: Step, numbers: NumberFormat, neuron: str) -> Section:
    table = [["layer", "neurons", "activation", "mean |δ|", "largest |∂L/∂w|"]]
    layers = zip(step.problem.names[1:], step.problem.layers, step.layers, strict=True)
    for position, (names, layer, record) in enumerate(layers, 1):
        span = names[0] if len(names) == 1 else f"{names[0]}–{names[-1]}"
        sizes = [record.mean_abs_delta(), record.largest_gradient]
        table.append([str(position), span, layer.activation.name, *map(numbers.fixed, sizes)])
    remark = (
        f"The whole step has over {MOST_LINES} lines. Below is neuron {neuron} with its three "
        "largest gradients. Choose with --neuron and --sample, or get every line with --full."
    )
    return Section("Summary", table=table, remark=remark)


def _solve_graph(graph: Graph, numbers: NumberFormat, full: bool) -> Solution:
    working = GraphWorking(graph, None) if full else GraphWorking(graph)
    nodes, remark = working.variables, ""
    if len(nodes) > MOST_LINES // 2 and not full:
        given = [node for node in nodes if not node.rule][:20]
        nodes = list(dict.fromkeys([*given, *nodes[-10:]]))
        remark = (
            f"Only {len(nodes)} of {len(working.variables):,} nodes are shown; --full shows all."
        )
    output = working.value(graph.output)
    return Solution(
        "An expression graph",
        [
            Convention(
                "Output",
                output.symbol,
                "each gradient sums next gradient × local slope over the node's outgoing wires",
            )
        ],
        [
            Section("Forward", [working.forward_line(node) for node in nodes], remark=remark),
            Section("Backward", [working.backward_line(node) for node in reversed(nodes)]),
        ],
        "",
        numbers,
    )
