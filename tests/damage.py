"""Strategies that damage a good file, as slips of the hand and failed copies do."""

import copy
import json
import re

from hypothesis import strategies as st

from tests.strategies import AWKWARD_TEXT

_NUMBERS = ["0", "-0", "-1", "0.5", "1e-320", "1e154", "1e308", "-1e308", "1e999", "9" * 400]
_WORDS = ["nan", "inf", "NaN", "null", "true", "None", "softmax", "exp", "relu", "cross_entropy"]
_PIECES = [
    *(*_NUMBERS, *_WORDS, *AWKWARD_TEXT),
    *"[](){}\"',;=#\t\n\r\0\x1b−²½٣ *^/.-",
    *("", "[]", "[[]]", "{}", "1,5", "1/0", "2024-02-30", "31/12/2024", "[" * 3000, "x" * 3000),
]
_VALUES = [
    *(None, True, "", "x", "\ud800", "\0", [], [[]], [None], {}, {"a": 1}, [1, [2]], [0.5] * 7),
    *(0, -1, 1, 2, 0.5, 1e-320, 1e154, 1e308, -1e308, 10**12, 10**400, float("nan"), float("inf")),
    *_WORDS[-4:],
]


@st.composite
def damaged_text(draw, text):
    """Words, numbers and signs are replaced, added and dropped, and lines are moved."""
    for _ in range(draw(st.integers(1, 3))):
        kind = draw(st.sampled_from(["number", "number", "replace", "add", "line", "cut"]))
        parts = text.splitlines(True) if kind == "line" else re.findall(r"[\w.]+|\W", text)
        places = [i for i, part in enumerate(parts) if kind != "number" or part[0].isdigit()]
        if not places:
            break
        i = draw(st.sampled_from(places))
        if kind == "line":
            parts[i] = draw(st.sampled_from(["", parts[i] * 2, *parts]))
        elif kind == "cut":
            del parts[i:]
        else:
            piece = draw(st.sampled_from(_NUMBERS if kind == "number" else _PIECES))
            parts[i] = piece + parts[i] * (kind == "add")
        text = "".join(parts)
    return text


def damaged_file(text):
    encodings = st.sampled_from([*["utf-8"] * 4, "utf-8-sig", "utf-16", "cp1252"])
    saved = st.builds(str.encode, damaged_text(text), encodings, st.just("replace"))
    return st.one_of(*[saved.map(bytes) for _ in range(9)], st.binary(max_size=40))


@st.composite
def damaged_json(draw, tree):
    """Still JSON, but with entries that are missing or of the wrong kind."""
    tree = copy.deepcopy(tree)
    for _ in range(draw(st.integers(1, 2))):
        parent, key = draw(st.sampled_from(list(_entries(tree))))
        if draw(st.integers(0, 5)):
            parent[key] = copy.deepcopy(draw(st.sampled_from(_VALUES)))
        else:
            del parent[key]
    return json.dumps(tree).encode()


def _entries(tree):
    if isinstance(tree, dict | list):
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            yield tree, key
            yield from _entries(tree[key])
