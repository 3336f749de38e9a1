"""What stands on a sheet and on a key, as plain data for the Typst templates."""

from itertools import groupby
from typing import Any

from micrograd_net.network.problem import Problem
from micrograd_net.network.quantities import Quantity
from micrograd_net.network.step import Step
from micrograd_net.teaching.conventions import conventions, layer_title
from micrograd_net.teaching.lines import Line
from micrograd_net.teaching.notation import NumberFormat, exact, plain
from micrograd_net.teaching.solution import PHASES, solve
from micrograd_net.teaching.working import symbol
from micrograd_net.wording import counted
from micrograd_net_viz.homework.picture import sheet_picture, weights_table

_SHORT_WORKING = ("a", "grad", "new")  # two of these fit side by side


def sheet(problem: Problem, student: str, asked: list[Quantity], decimals: int) -> dict[str, Any]:
    """It is given the problem and not the step, so no answer can reach it."""
    picture, is_batch = sheet_picture(problem), len(problem.inputs) > 1
    names = [*problem.names[0], *(f"y{name[1:]}" for name in problem.names[-1])]
    given = [["sample"] * is_batch + names] + [
        [str(sample)] * is_batch + [*map(exact, x + y)]
        for sample, x, y in zip(problem.samples, problem.inputs, problem.targets, strict=True)
    ]
    tables = [("Inputs x and targets y", given)]
    if not picture.has_weights:
        tables += [
            (
                f"{layer_title(problem, k).capitalize()}: a row of weights for each neuron",
                weights_table(problem, k),
            )
            for k in range(len(problem.layers))
        ]
    sections = []
    for phase, group in groupby(asked, key=lambda q: PHASES[q.kind]):
        questions = [
            {"symbol": plain(symbol(q)), "name": str(q), "short": q.kind in _SHORT_WORKING}
            for q in group
        ]
        sections.append({"heading": phase, "questions": questions})
    return {
        "title": problem.title or "One training step",
        "student": student,
        "instruction": (
            f"Work one training step by hand. Give each answer to {counted(decimals, 'decimal')}, "
            f"and keep at least as many as you work. Each of the {len(asked)} boxes is worth one "
            "mark. A wrong answer that you carry on from costs only its own."
        ),
        "conventions": _conventions(problem),
        "picture": picture._asdict(),
        "tables": tables,
        "sections": sections,
    }


def key(step: Step, student: str, asked: list[Quantity], numbers: NumberFormat) -> dict[str, Any]:
    solution, names = solve(step, numbers, full=True), set(map(str, asked))
    return {
        "title": solution.title,
        "student": student,
        "conventions": _conventions(step.problem),
        "sections": [
            {
                "heading": section.heading,
                "lines": [
                    worked_line(line, numbers) | {"asked": line.result.quantity in names}
                    for line in section.lines
                ],
            }
            for section in solution.sections
            if section.lines
        ],
        "conclusion": f"{solution.conclusion} Numbers are shown rounded, but carried in full.",
    }


def worked_line(line: Line, numbers: NumberFormat) -> dict[str, Any]:
    name, *middle, result = map(plain, line.sides(numbers))
    return {"symbol": name, "working": " = ".join(middle), "result": result, "note": line.note}


def _conventions(problem: Problem) -> list[tuple[str, str]]:
    return [(convention.topic, convention.text) for convention in conventions(problem)]
