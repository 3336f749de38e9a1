"""A step or a graph cut into frames, to be revealed in the order of working."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from micrograd_net.network.quantities import BIAS, Quantity
from micrograd_net.teaching.conventions import layer_title
from micrograd_net.teaching.graph_working import GraphWorking
from micrograd_net.teaching.lines import Line
from micrograd_net.teaching.solution import PHASES
from micrograd_net.teaching.working import Working


@dataclass(frozen=True)
class Frame:
    phase: str  # one of PHASES' values
    subject: str  # in the notation
    lines: list[Line]
    also: Collection[str] = ()  # quantities that appear without a line of their own

    @property
    def heading(self) -> str:
        return f"{self.phase}: {self.subject}" if self.subject else self.phase

    @property
    def reveals(self) -> set[str]:
        return {*(line.result.quantity for line in self.lines), *self.also}


def step_frames(
    working: Working, sample: int, drawn: Collection[str], weights_drawn: bool, by: str
) -> list[Frame]:
    """A frame for each layer or each neuron in each phase, for the neurons that are drawn.

    Where the weights' numbers are not drawn, a layer's largest gradients stand for the rest.
    """
    step, problem = working.step, working.problem
    wanted = {"", BIAS, *drawn}
    quantities = [
        q
        for q in step.quantities()
        if q.sample in (0, sample) and q.neuron in wanted and q.source in wanted
    ]

    def group_of(q: Quantity) -> tuple[str, str]:
        if not q.neuron:
            return PHASES[q.kind], ""
        by_neuron = by == "neuron" and (weights_drawn or not q.source)
        layer = layer_title(problem, problem.places[q.neuron][0])
        return PHASES[q.kind], q.neuron if by_neuron else layer

    frames, done = [], set[Quantity]()
    for (phase, subject), group in groupby(quantities, key=group_of):
        every = list(group)
        shown = every
        if every[0].source and not weights_drawn:
            shown = sorted(every, key=lambda q: -abs(step[q._replace(kind="grad")]))[:3]
            subject += " (its largest gradients)"
        if phase == "Backward" and every[0].neuron.startswith("o") and not problem.is_fused:
            shown = [q._replace(kind=kind) for q in every for kind in ("grad_a", "delta")]
            shown.sort(key=lambda q: q.kind == "delta")
        shown = [q for q in working.with_helpers(shown) if q not in done and q.neuron in wanted]
        done.update(shown)
        frames.append(Frame(phase, subject, [*map(working.line, shown)], {*map(str, every)}))
    after = [working.line("loss_after")] if step.loss_after is not None else []
    return [*frames, Frame("Loss", "after the update", after, {"loss_after"})]


def graph_frames(working: GraphWorking) -> list[Frame]:
    """A frame for each node going forward, and for each going back."""
    nodes = working.variables
    return [
        *(
            Frame("Forward", working.value(node).symbol, [working.forward_line(node)])
            for node in nodes
            if node.rule
        ),
        *(
            Frame("Backward", working.value(node).symbol, [working.backward_line(node)])
            for node in reversed(nodes)
        ),
    ]
