"""What a newcomer gets wrong in a notebook is explained, and never passes in silence."""

import pytest

from micrograd_net import (
    Activation,
    Graph,
    InputError,
    Network,
    Node,
    check,
    check_gradient,
    differentiate,
    problem_text,
    take_step,
    train,
    worked,
)
from micrograd_net_viz import draw, error_plot, plot, save
from tests.textbook import Textbook


class Square(Activation):
    def value(this, z):
        return z * z

    def slope(this, z, a):
        return 2 * z


class NoReturn(Square):
    def slope(self, z, a):
        pass


class Misnamed(Activation):
    value, derivative = Square.value, Square.slope


def stale():
    graph = differentiate("f = x * x", x=2)
    graph.forward()
    return graph


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: train("xor", activation=NoReturn()), r"line \d+: slope returned None"),
        (lambda: check(Misnamed), "slope is missing"),
        (lambda: Graph(Node(2, "x") * 3).gradients, "go forward"),
        (lambda: stale().gradients, "go forward"),
        (lambda: differentiate(Node(3, "u") * Node(3, "u")).gradients, "two nodes are named 'u'"),
        (lambda: check("mazur", loss="squared"), "A problem has its own"),
        (lambda: worked("mazur"), "from take_step"),
        (lambda: draw("mazur"), "from take_step"),
        (lambda: save("a.svg", take_step()), "from take_step"),
        (lambda: draw(take_step(), neuron=1), "Valid: h1"),
        (lambda: plot(take_step()), "from train"),
        (lambda: error_plot(take_step()), "result of check"),
        (lambda: problem_text("mazur"), "from load_problem"),
        (lambda: take_step([2, 3, 2]), "file, name or dict"),
        (lambda: Network([2, 4, 1], "half_squared"), "Network.random"),
        (lambda: train("xor", epochs=1).step_at(0, row=0), "from 1 to 4"),
    ],
)
def test_the_message_says_what_to_do(slip, message):
    with pytest.raises(InputError, match=message):
        slip()


def test_only_a_pass_is_true():
    assert check_gradient(lambda x: x * x, lambda x: 2 * x, 3)
    assert not check_gradient(lambda x: x * x, lambda x: x, 3)
    assert check(Square) and not check(NoReturn)


def test_a_class_stands_for_its_rule_and_a_step_for_its_problem():
    layer = {"activation": Square, "weights": [[3]]}
    step = take_step(layers=[layer], inputs=[1], targets=[0])
    assert dict(step)["a.o1"] == 9 and "loss" in step
    assert take_step(step, inputs=[2])["a.o1"] == 36


def test_a_learning_rate_multiplied_into_the_gradients_is_pointed_out():
    def backprop(*arguments):
        gradients = Textbook("sigmoid", "sigmoid", "half_squared").backprop(*arguments)
        return [[0.1 * gradient for gradient in part] for part in gradients]

    result = check(backprop)
    assert result.mistakes == [] and "every gradient is 0.1 times" in result.text(200)
