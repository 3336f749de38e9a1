"""A worked solution as plain text."""

from collections.abc import Callable, Iterator

from micrograd_net.graph.sweeps import Graph
from micrograd_net.network.step import Step
from micrograd_net.teaching.lines import Line, broken
from micrograd_net.teaching.notation import DEFAULT_DECIMALS, NumberFormat, plain
from micrograd_net.teaching.solution import Solution, expect_step_or_graph, solve
from micrograd_net.wording import table_rows, wrapped

Emphasis = Callable[[str], str]


def worked(
    subject: Step | Graph,
    *,
    decimals: int = DEFAULT_DECIMALS,
    neuron: str | None = None,
    sample: int | None = None,
    full: bool = False,
    width: int = 100,
    bold: Emphasis = str,
) -> str:
    """The text that `micrograd-net step` and `micrograd-net graph` print."""
    expect_step_or_graph(subject)
    solution = solve(subject, NumberFormat(decimals), neuron=neuron, sample=sample, full=full)
    return "\n".join(_printed(solution, width, bold))


def _printed(solution: Solution, width: int, bold: Emphasis) -> Iterator[str]:
    yield bold(wrapped(solution.title, width))
    for convention in solution.conventions:
        yield wrapped(convention.text, width, f"  {convention.topic:<9}")
    for section in solution.sections:
        yield "\n" + bold(section.heading)
        yield from table_rows(section.table, width)
        if section.remark:
            yield wrapped(section.remark, width, "  ")
        symbols = max((len(plain(line.result.symbol)) for line in section.lines), default=0)
        for line in section.lines:
            yield line_text(line, solution.numbers, width, bold, symbols)
    if solution.conclusion:
        yield "\n" + bold(wrapped(solution.conclusion, width))


def line_text(
    line: Line, numbers: NumberFormat, width: int, bold: Emphasis = str, symbol_width: int = 0
) -> str:
    """On one row if it fits; otherwise the numbers go under the formula."""
    symbol, *middle, result = map(plain, line.sides(numbers))
    remark = line.remark(numbers)
    head, note = f"  {symbol:<{symbol_width}} = ", f"   ({remark})" if remark else ""
    rows = [" = ".join([*middle, result])]
    if len(head + rows[0] + note) > width and len(middle) == 2:
        rows = [middle[0], f"{middle[1]} = {result}"]
    heads = [head, " " * (len(head) - 2) + "= "]
    text = "\n".join(_at_operators(row, width, h) for row, h in zip(rows, heads, strict=False))
    if len(text.rpartition("\n")[2] + note) > width and note:
        note = "\n" + " " * len(head) + note.strip()
    return text.removesuffix(result) + bold(result) + note


def _at_operators(formula: str, width: int, head: str) -> str:
    rows = broken(formula, lambda row: len(head + row) <= width)
    return head + ("\n" + " " * len(head)).join(rows)
