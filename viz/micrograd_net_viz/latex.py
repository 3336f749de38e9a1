"""The notation, and users' text, as LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from micrograd_net.network.parameters import Matrix
from micrograd_net.teaching.lines import Line, broken
from micrograd_net.teaching.matrix_form import Equation
from micrograd_net.teaching.notation import NumberFormat, printed

Escape = Callable[[str], str]

_ROW_LENGTH = 74  # characters that fit across a page, with room to spare
_SYMBOLS = {
    "−": "-",
    "·": r"\cdot",
    "×": r"\times",
    "∂": r"\partial",
    "Σ": r"\sum",
    "ŷ": r"\hat{y}",
    "½": r"\tfrac{1}{2}",
    "′": "'",
    "²": "^{2}",
    "ᵀ": r"^{\top}",
    "⋯": r"\cdots",
    "⊙": r"\odot",
    "⊘": r"\oslash",
    **{
        unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}"): "\\" + name
        for name in re.split(
            " ",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
            "tau upsilon phi chi psi omega",
        )
    },
}
_SPECIALS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: character + "{}" for character in "<>-,"},  # or pairs become « » – „
}


def text(words: str) -> str:
    """Users' text, to be set literally by pdflatex."""

    def escaped(character: str) -> str:
        if character.isascii():
            return _SPECIALS.get(character, character)
        if character in "Σ∂ŷ−½·×²ᵀ" or (character in _SYMBOLS and "α" <= character <= "ω"):
            return rf"\ensuremath{{{_SYMBOLS[character]}}}"
        if character in "′ᵢⱼ":
            return r"\ensuremath{" + {"′": "{}'", "ᵢ": "_i", "ⱼ": "_j"}[character] + "}"
        is_chinese = character >= "\u3000" and character.encode("gb2312", "ignore")
        return rf"\{'han' if is_chinese else 'uni'}{{{character}}}{{{ord(character):04X}}}"

    return "".join(map(escaped, words))


def math(formula: str, escape: Escape = text) -> str:
    """A formula in the notation, for use in math mode. `escape` deals with users' names."""

    def name(words: str) -> str:
        if simple := re.fullmatch(r"([A-Za-z])(\d*)", words):
            return f"{simple[1]}_{{{simple[2]}}}" if simple[2] else words
        return rf"\textit{{{escape(words)}}}"

    return printed(formula, _notation, name)


def _notation(formula: str) -> str:
    for pattern, replacement in [
        (r"[\\{}$%&#_~]", ""),  # the notation has no use for these, and a student's rule may slip
        (r"\^(\((?:[^()]|\([^()]*\))*\)|[\d.]+)", r"^{\1}"),
        (r"(\d)e([−+]?\d+)", r"\1 × 10^{\2}"),
        (r"[A-Za-z]{2,}", r"\\mathrm{\g<0>}"),
        (r"\\mathrm\{new\} ", r"\g<0>\\, "),
        (r"\b([xhoypwt])(\d+)", r"\1_{\2}"),
        (r"\[([^\]]*)\]", r"_{\1}"),
    ]:
        formula = re.sub(pattern, replacement, formula)
    formula = re.sub(
        "⁽.*?⁾", lambda mark: f"^{{{unicodedata.normalize('NFKC', mark[0])}}}", formula
    )
    formula = formula.replace(")}²", ")}{}²")  # no double superscript
    return "".join(
        _SYMBOLS[c] + " " * _SYMBOLS[c][-1].isalpha() if c in _SYMBOLS else c for c in formula
    )


def line_rows(line: Line, numbers: NumberFormat, escape: Escape = text) -> list[str]:
    """A worked line as the rows of an `align` environment."""
    symbol, *middle, result = line.sides(numbers)
    sides = [" = ".join([*middle, result])]
    if len(sides[0]) > _ROW_LENGTH and len(middle) == 2:
        sides = [middle[0], f"{middle[1]} = {result}"]
    rows = []
    for side in sides:
        first, *rest = broken(side, lambda row: len(row) + 4 * row.count("e−") <= _ROW_LENGTH)
        rows += [f"&= {math(first, escape)}", *(rf"&\quad {math(row, escape)}" for row in rest)]
    rows[0] = f"{math(symbol, escape)} {rows[0]}"
    if remark := line.remark(numbers).replace("−", "-"):
        fits = len(sides[-1]) + len(remark) <= _ROW_LENGTH - 8
        note = rf"\quad \text{{({remark})}}"
        rows[-1:] = [f"{rows[-1]} {note}"] if fits else [rows[-1], f"&{note}"]
    return rows


def equation_rows(equation: Equation, numbers: NumberFormat) -> list[str]:
    """An equation in matrix form as the rows of an `align` environment."""
    left, _, right = (math(part) for part in equation.formula.partition(" = "))
    rows, used = [f"{left} &= {right}" if right else f"{left} &"], len(equation.formula)
    for i, operands in enumerate([equation.operands, [equation.result]]):
        for position, operand in enumerate(operands):
            if isinstance(operand, str):
                piece, length = (
                    {"(": r"\Bigl(", ")": r"\Bigr)"}.get(operand, math(operand)),
                    len(operand) + 2,
                )
            else:
                piece, length = _matrix(operand, numbers.fixed if i else numbers.short)
            if used + length > _ROW_LENGTH + 12 or (i, position) == (0, 0):
                rows.append(r"&\quad" if position else "&")
                used = 0
            rows[-1] += f"{'' if position else '='} {piece} "
            used += length + 2
        used += 12
    return rows


def _matrix(matrix: Matrix, show: Callable[[float], str]) -> tuple[str, int]:
    """With dots for the middle of a large one. Also returns its rough width in characters."""

    def ends(count: int, most: int) -> Sequence[int | None]:
        return range(count) if count <= most else [*range(most - 2), None, count - 1]

    widest = max(len(show(value)) for value in matrix[0][:5]) + 4
    columns = ends(len(matrix[0]), min(max(_ROW_LENGTH // widest - 1, 3), 6))
    cells = [
        ["⋮" if i is None else "⋯" if j is None else show(matrix[i][j]) for j in columns]
        for i in ends(len(matrix), 8)
    ]
    width = sum(
        max(len(c) + 4 * ("e" in c) for c in column) + 2 for column in zip(*cells, strict=True)
    )
    body = r" \\ ".join(" & ".join(map(math, row)) for row in cells).replace("⋮", r"\vdots")
    return (
        body
        if len(matrix) == len(matrix[0]) == 1 and body[0] != "-"
        else rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
    ), width
