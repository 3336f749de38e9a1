"""A worked line: a symbol, its formula, the numbers substituted, and the result."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from micrograd_net.teaching.notation import NumberFormat, exact

T = TypeVar("T")


class Term(NamedTuple):
    """A number that stands in a formula."""

    quantity: str  # its name, such as `delta.o1`
    symbol: str
    value: float
    is_exact: bool = False  # a setting or a constant, which is never rounded


Formula = tuple[str | Term, ...]


def fill(template: str, **operands: str | Term | Formula) -> Formula:
    """Put operands into the braces of a template such as `{a} · (1 − {a})`."""
    parts: list[str | Term] = []
    for i, piece in enumerate(re.split(r"\{(\w+)\}", template)):
        operand = operands[piece] if i % 2 else piece
        for part in [operand] if isinstance(operand, str | Term) else operand:
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part != "":
                parts.append(part)
    return tuple(parts)


def summed(items: Sequence[T], term: Callable[[T], Formula], longest: int | None) -> Formula:
    """The sum of a term for each item. The middle of a sum that is too long becomes dots."""
    if longest and len(items) > longest:
        terms = [*map(term, items[: max(longest // 2, 1)]), ("⋯",), term(items[-1])]
    else:
        terms = [term(item) for item in items]
    return fill("{sum}", sum=tuple(part for each in terms for part in (" + ", *each))[1:])


def grouped(formula: Formula) -> Formula:
    """In parentheses, if it is a sum or starts with a minus sign."""
    outside = "".join(part if isinstance(part, str) else "t" for part in formula)
    while (emptied := re.sub(r"\([^()]*\)", "t", outside)) != outside:
        outside = emptied
    return fill("({f})", f=formula) if re.search("[+−]", outside) else formula


@dataclass(frozen=True)
class Line:
    result: Term
    formula: Formula
    note: str = ""
    mistaken: float | None = None  # what a step with a mistake gets instead

    def remark(self, numbers: NumberFormat) -> str:
        if self.mistaken is None:
            return self.note
        return f"with the mistake: {numbers.apart(self.result.value, self.mistaken)[1]}"

    @property
    def sources(self) -> list[str]:
        """The quantities that the result came from."""
        return list(dict.fromkeys(p.quantity for p in self.formula if isinstance(p, Term)))

    def in_symbols(self) -> str:
        return "".join(part if isinstance(part, str) else part.symbol for part in self.formula)

    def in_numbers(self, numbers: NumberFormat) -> str:
        pieces = [""]
        for part, following in zip(self.formula, (*self.formula[1:], ""), strict=False):
            if isinstance(part, str):
                pieces.append(part.replace("·", "×"))
                continue
            text = exact(part.value) if part.is_exact else numbers.short(part.value)
            raised = isinstance(following, str) and following.startswith(("²", "^"))
            after_operator = pieces[-1] != "" and not pieces[-1].endswith(("(", ", "))
            if (part.value < 0 and (raised or after_operator)) or (raised and "e" in text):
                text = f"({text})"
            pieces.append(text)
        return "".join(pieces)

    def sides(self, numbers: NumberFormat) -> list[str]:
        """The parts that stand between the equals signs. One that says nothing new is dropped."""
        value = self.result.value
        middle = dict.fromkeys([self.in_symbols(), self.in_numbers(numbers)])
        needed = [side for side in middle if side not in ("", numbers.short(value))]
        return [self.result.symbol, *needed, numbers.fixed(value)]


def broken(text: str, fits: Callable[[str], bool]) -> list[str]:
    """A formula as rows that each fit, broken before an operator so that products stay whole."""
    chunks, depth = [""], 0
    for word in text.split(" "):
        if word in ("+", "=") or (word == "−" and depth == 0):
            chunks.append("")
        chunks[-1] += " " * bool(chunks[-1]) + word
        depth += word.count("(") - word.count(")")
    rows: list[str] = []
    for chunk in filter(None, chunks):
        for piece in [chunk] if fits(chunk) else chunk.split(" "):
            if rows and fits(f"{rows[-1]} {piece}"):
                rows[-1] += f" {piece}"
            else:
                rows.append(piece)
    return rows
