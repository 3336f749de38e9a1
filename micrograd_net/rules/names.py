"""The built-in activations and losses, by name."""

from collections.abc import Mapping

from micrograd_net.errors import choose
from micrograd_net.rules import activations, losses
from micrograd_net.rules.activations import Activation
from micrograd_net.rules.losses import Loss
from micrograd_net.rules.program import tried_out
from micrograd_net.rules.softmax import Softmax, softmax

LayerActivation = Activation | Softmax

ELEMENTWISE: dict[str, Activation] = {
    rule.name: rule for rule in vars(activations).values() if isinstance(rule, Activation)
}
ACTIVATIONS: dict[str, LayerActivation] = {**ELEMENTWISE, softmax.name: softmax}
LOSSES: dict[str, Loss] = {
    rule.name: rule for rule in vars(losses).values() if isinstance(rule, Loss)
}

_ACTIVATION_HINTS = {
    **dict.fromkeys(["identity", "none", "purelin"], "Did you mean 'linear'?"),
    **dict.fromkeys(["logistic", "logsig", "σ"], "Did you mean 'sigmoid'?"),
}
_LOSS_HINTS = {
    **dict.fromkeys(
        ["mse", "meansquarederror"],
        "Did you mean 'mean_squared'? Books differ on its factor: 'half_squared' is ½ Σ (ŷ − y)².",
    ),
    **dict.fromkeys(["sse", "l2"], "Did you mean 'squared'?"),
    "quadratic": "Did you mean 'half_squared'?",
    **dict.fromkeys(["bce", "logloss"], "Did you mean 'binary_cross_entropy'?"),
    **dict.fromkeys(["ce", "nll", "categoricalcrossentropy"], "Did you mean 'cross_entropy'?"),
}


def activation_named(name: object, own: Mapping[str, object] = {}) -> LayerActivation:
    """The built-in or `own` activation of this name. A rule stands for itself."""
    if isinstance(rule := _as_given(name), LayerActivation):
        return rule
    added = {key: rule for key, rule in own.items() if isinstance(rule, Activation)}
    return choose("activation", name, ACTIVATIONS | added, _ACTIVATION_HINTS)


def loss_named(name: object, own: Mapping[str, object] = {}) -> Loss:
    """The built-in or `own` loss of this name. A rule stands for itself."""
    if isinstance(rule := _as_given(name), Loss):
        return rule
    added = {key: rule for key, rule in own.items() if isinstance(rule, Loss)}
    return choose("loss", name, LOSSES | added, _LOSS_HINTS)


def _as_given(thing: object) -> object:
    is_own = hasattr(thing, "slope") and thing not in (*ACTIVATIONS.values(), *LOSSES.values())
    return tried_out(thing) if is_own else thing
