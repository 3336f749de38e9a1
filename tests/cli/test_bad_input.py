"""Damaged input gives a result or a clear message, whichever command it goes to."""

import json
import re
import shutil
import tomllib
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from micrograd_net import example_text, take_step, train
from tests.damage import damaged_file, damaged_json, damaged_text

FOLDER = Path(__file__).with_name("format-1")
PROBLEMS = [
    re.sub("#.*", "", example_text(name)) for name in ("sigmoid", "softmax-batch", "regression")
]
TABLE = "mass,coat,kind\n" + "".join(
    f"{3 + 1.5 * i},{['soft', 'rough'][i % 2]},{['cat', 'dog'][i > 10]}\n" for i in range(22)
)
SERIES = "date;price\n" + "".join(f"{i + 1}.03.2024;{100 + i * i % 7},5\n" for i in range(16))
ANSWERS = "student,z.h1,loss,delta.o1\n007,0.88,0.3,-0.12\n../x,0.1,1/4,0.05\n"

problems = st.one_of(
    *map(damaged_file, PROBLEMS), *(damaged_json(tomllib.loads(text)) for text in PROBLEMS)
)
tables = damaged_file(TABLE) | damaged_file(SERIES)
slow = settings(max_examples=settings().max_examples // 3)


@cache
def model(window=None):
    rows = [{"price": 100 + i * i % 7} for i in range(16)]
    mixed = [{"mass": i, "coat": "ab"[i % 2], "kind": "cd"[i > 3]} for i in range(8)]
    return train(rows if window else mixed, window=window, hidden=2, epochs=1).model.encoded()


@pytest.fixture
def survives(cli):
    """Runs a command among the given files. An exception that escapes fails the test."""

    def run(files, *arguments):
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(FOLDER, "week")
        for name, contents in files.items():
            Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        before = contents_of_folder()
        result = cli(*arguments)
        after = contents_of_folder()

        assert not re.search(r"[\0-\x08\x1b]", result.out + result.err)
        assert before.items() <= after.items()
        if result.err.startswith("error: "):
            assert result.status in (1, 2) and result.out == "" and after == before
            assert result.err.count("\n") == 1 and len(result.err) < 600
            return result.err
        assert result.status == 0 or (arguments[0], result.status) == ("check", 3)
        assert not any(path.name.startswith(".") for path in after)
        typed = repr([files, arguments]).replace("\\x00", "").lower()
        for word in ("nan", "inf"):
            assert word in typed or not re.search(rf"\b{word}\b", result.out)
        return None

    return run


def contents_of_folder():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@given(problems, st.sampled_from(["--json", "--full", "--neuron=o1", "--mistake=sign-flipped"]))
def test_step(survives, problem, option):
    survives({"p.toml": problem}, "step", "p.toml", option, "-oa.svg", "-oa.html", "-oa.tex")


@given(problems)
def test_check(survives, problem):
    message = survives({"p.toml": problem}, "check", "p.toml", "-oa.svg")
    assert not message or "p.toml" in message


@given(
    damaged_text("q = x + y * 2; r = sigmoid(q) ** 2 / y; f = log(1 + exp(r)) - sqrt(y) ^ x"),
    st.just("x=-2 y=5") | damaged_text("x=-2 y=5"),
)
def test_graph(survives, expression, inputs):
    survives({}, "graph", "-oa.svg", "-oa.md", "--", expression, *inputs.split(" "))


@given(tables, st.sampled_from(["--json", "--window=3", "--target=1", "--engine=scalar"]))
def test_train(survives, table, option):
    files = {"t.csv": table}
    message = survives(files, "train", "t.csv", "--epochs=2", option, "--save=m.json", "-oa.toml")
    assert not message or "t.csv" in message or "diverged" in message


@slow
@given(tables, st.sampled_from(["--seed=0", "--window=3", "--target=1"]))
def test_train_with_plots(survives, table, option):
    survives({"t.csv": table}, "train", "t.csv", "--epochs=2", option, "-oa.png")


@given(tables, st.sampled_from([None, 3]), st.sampled_from(["--json", "-oa.csv"]))
def test_predict_on_a_damaged_table(survives, table, window, option):
    files = {"m.json": model(window), "t.csv": table}
    message = survives(files, "predict", "m.json", "t.csv", option)
    assert not message or "t.csv" in message


@given(st.data(), st.sampled_from([None, 3]))
def test_predict_with_a_damaged_model(survives, data, window):
    stored = model(window).decode()
    damaged = data.draw(damaged_file(stored) | damaged_json(json.loads(stored)))
    files = {"m.json": damaged, "t.csv": SERIES if window else TABLE}
    message = survives(files, "predict", "m.json", "t.csv", "--json", "-oa.csv")
    assert not message or "m.json" in message or "t.csv" in message


@slow
@given(problems)
def test_worksheet_of_a_damaged_problem(survives, problem):
    files = {"p.toml": problem, "r.csv": "student\nann\n"}
    survives(files, "worksheet", "p.toml", "--roster=r.csv", "--seed=1", "--out=new")


@slow
@given(damaged_file("student,group\n007,a\nann,b\n"))
def test_worksheet_for_a_damaged_roster(survives, roster):
    options = "--roster=r.csv", "--seed=1", "--out=new", "--ask=z"
    message = survives({"r.csv": roster}, "worksheet", "regression", *options)
    assert not message or "r.csv" in message


@given(damaged_file(ANSWERS), st.sampled_from(["week", "sigmoid"]))
def test_mark_damaged_answers(survives, answers, source):
    message = survives({"a.csv": answers}, "mark", source, "a.csv", "-om.csv", "--feedback=notes")
    assert not message or "a.csv" in message


@slow
@given(st.data())
def test_mark_every_quantity_with_wild_numbers(survives, data):
    step = take_step("softmax-batch")
    names = list(map(str, step.quantities()))
    row = data.draw(damaged_text(",".join(f"{step[name]:.4f}" for name in names)))
    answers = f"student,{','.join(names)}\nann,{row}"
    survives({"a.csv": answers}, "mark", "softmax-batch", "a.csv", "-om.txt")


@given(
    st.tuples(st.just("problems/007.toml"), problems)
    | st.tuples(
        st.just("worksheet.json"), damaged_json(json.loads((FOLDER / "worksheet.json").read_text()))
    )
)
def test_mark_against_a_damaged_folder(survives, damaged):
    files = {f"week/{damaged[0]}": damaged[1], "a.csv": ANSWERS}
    message = survives(files, "mark", "week", "a.csv", "--json", "-om.txt")
    assert not message or "week" in message or "a.csv" in message
