import csv
import signal
import subprocess
import sys
from pathlib import Path

import pytest


def test_the_json_holds_the_interfaces_names(cli):
    result = cli("train", "iris", "--hidden", "8,4", "--epochs", 30, "--json").json
    assert (result["task"], result["rows"]["used"], result["rows"]["dropped"]) == (
        "classification",
        150,
        0,
    )
    assert result["network"]["sizes"] == [4, 8, 4, 3]
    assert result["test"]["accuracy"] > 0.8
    assert result["baseline"] == pytest.approx(1 / 3)
    result = cli("train", "curve", "--test-fraction", 0, "--batch-size", "full", "--json").json
    assert result["test"] is None
    assert result["train"]["rmse"] < result["baseline"]


def test_train_save_and_predict(cli):
    Path("a.csv").write_text("kind,x\n=1+1,1\n007,9\n=1+1,2\n007,8\n")
    assert cli("train", "a.csv", "--target", 1, "--save", "m.json").status == 0
    assert cli("predict", "m.json", "a.csv", "--json").json["predictions"] == ["=1+1", "007"] * 2
    assert cli("predict", "m.json", "a.csv").out == "=1+1\n007\n" * 2
    cli("predict", "m.json", "a.csv", "-o", "out.csv")
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert [row[2] for row in rows] == ["predicted kind", *["'=1+1", "007"] * 2]
    assert "would be lost" in cli("predict", "m.json", "a.csv", "-o", "./a.csv").err


def test_a_moment_becomes_a_problem_file(cli):
    cli("train", "xor", "--at-step", 40, "-o", "moment.toml")
    assert "After 40 steps on xor" in cli("step", "moment.toml").out


def test_divergence_exits_1_and_writes_nothing(cli):
    result = cli("train", "curve", "--learning-rate", 50, "--save", "m.json")
    assert (result.status, result.out, list(Path().iterdir())) == (1, "", [])
    assert "diverged at step" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["irs"], "Did you mean 'iris'?"),
        (["iris", "--target", "specis"], "Did you mean 'species'?"),
        (["iris", "--hidden", "8,-4"], "--hidden"),
        (["iris", "--hidden", "5000,5000"], "limit"),
        (["iris", "--epochs", 0], "epochs"),
        (["iris", "--learning-rate", "nan"], "finite"),
        (["iris", "--test-fraction", 1], "test_fraction"),
        (["iris", "--epochs", 10**7, "-o", "a.jpg"], "Valid: .svg"),
        (["xor", "--at-step", 10**6, "-o", "a.toml"], "the run took 3,000"),
        (["curve", "--plot", "confusion", "-o", "a.png"], "no confusion matrix"),
    ],
)
def test_bad_options_exit_2(cli, options, message):
    result = cli("train", *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal and a signal")
def test_a_terminal_shows_progress_and_ctrl_c_still_saves(tmp_path):
    import os
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-m", "micrograd_net", "train", "xor", "--epochs", "9000000"]
    with subprocess.Popen(
        [*command, "--save", tmp_path / "m.json"],
        stdout=subprocess.PIPE,
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        shown = b""
        while shown.count(b"step/s") < 3:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    os.close(ours)
    assert (process.returncode, (tmp_path / "m.json").exists()) == (0, True)
    assert b"Stopped at your interruption" in out
