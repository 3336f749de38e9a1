"""Past a stated limit, the refusal comes within a cap on memory and processor time."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from micrograd_net import InputError, differentiate, example_text, take_step
from micrograd_net_viz import draw

resource = pytest.importorskip("resource", reason="only Unix can cap a process")


def problem(layers, samples=1):
    typed = tomllib.loads(example_text("sigmoid"))
    tables = [{"activation": "tanh", "neurons": size} for size in layers]
    rows = {key: [typed[key]] * samples for key in ("inputs", "targets")}
    return json.dumps(typed | rows | {"layers": tables})


def chain(length):
    return "; ".join(["v0 = x", *(f"v{i + 1} = tanh(v{i})" for i in range(length))])


def numbered(header, count, row="{0}"):
    return header + "\n" + "".join(row.format(i) + "\n" for i in range(count))


SHEETS = ["--roster", "in", "--seed", "1", "--out", "new"]
# What the file `in` holds, or its size; the command; and what the message says.
PAST_THE_LIMIT = {
    "connections": (lambda: problem([10**9, 10**9, 2]), ["step", "in"], "1,000,000 connections"),
    "layers": (lambda: problem([2] * 100_000), ["check", "in"], "limit is 1,000"),
    "samples": (lambda: problem([2], 10_001), ["step", "in"], "limit is 10,000"),
    "samples × weights": (lambda: problem([500, 500, 2], 100), ["step", "in"], "limit is 79"),
    "nesting": (lambda: "inputs = " + "[" * 10**6, ["step", "in"], "nested too deeply"),
    "problem file": (10**11, ["step", "in"], "limit of 50 MB"),
    "model file": (10**11, ["predict", "in", "iris"], "limit of 50 MB"),
    "table file": (10**11, ["train", "in"], "limit of 500 MB"),
    "rows": (lambda: "x,y\n" + "1,2\n" * 1_000_001, ["train", "in"], "1,000,000 rows"),
    "columns": (lambda: ("1," * 10**5 + "2\n") * 3, ["train", "in"], "limit is 10,000"),
    "classes": (lambda: numbered("x,y", 201, "1,c{0}"), ["train", "in"], "limit is 200"),
    "window": (
        lambda: numbered("y", 20_000),
        ["train", "in", "--window", "9000"],
        "limit of 60,000,000",
    ),
    "hidden": (0, ["train", "xor", "--hidden", "99999,99999"], "1,000,000 connections"),
    "epochs": (0, ["train", "xor", "--epochs", "100000001"], "to 100,000,000"),
    "frames": (
        0,
        ["graph", chain(3000), "x=1", "-o", "a.png", "--frames", "neuron"],
        "at most 150",
    ),
    "roster": (lambda: numbered("student", 5_001), ["worksheet", "sigmoid", *SHEETS], "is 5,000"),
    "answers": (
        lambda: numbered("student,loss", 10_001, "{0},1"),
        ["mark", "sigmoid", "in"],
        "limit is 10,000",
    ),
    "quantities": (lambda: problem([30, 30, 2]), ["worksheet", "in", *SHEETS], "over 1,000"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (400 * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("limit", PAST_THE_LIMIT)
def test_refusal_under_a_cap(tmp_path, limit):
    contents, arguments, message = PAST_THE_LIMIT[limit]
    with (tmp_path / "in").open("w") as file:
        file.write(contents()) if callable(contents) else file.truncate(contents)
    done = subprocess.run(
        [sys.executable, "-m", "micrograd_net", *arguments],
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves memory
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    left = [path.name for path in tmp_path.iterdir()]
    (tmp_path / "in").unlink()
    assert (done.returncode, done.stdout, left) == (2, "", ["in"]), done.stderr
    assert message in done.stderr


def test_an_expression_has_a_limit_of_length_but_none_of_nesting():
    assert differentiate("f = " + "(" * 50_000 + "x" + ")" * 50_000, x=2).gradients["x"] == 1
    with pytest.raises(InputError, match="5,000,000 characters"):
        differentiate("f = x" + " + x" * 1_250_000, x=1)


@pytest.mark.parametrize("layers", [[20] * 7 + [2], [500, 500, 2], [3] * 999 + [2]])
def test_no_network_makes_more_than_400_frames(layers):
    assert len(draw(take_step(json.loads(problem(layers)))).frames("neuron")) <= 400
