"""The default method's four small networks.

The arithmetic suits both numpy and PyTorch, so `benchmarks/networks.py` trains this very code.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np

WEIGHTS_FILE = files(__package__) / "weights.npz"
MARGIN = 2  # The convolutions use up this many tokens at either end.

type Array = Any
type Weights = Mapping[str, Array]


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    return read_weights(WEIGHTS_FILE)


def read_weights(path: Traversable) -> dict[str, np.ndarray]:
    """Its `origin`, which is left out, names the corpora and encoders that it was fitted with."""
    with path.open("rb") as file, np.load(file) as stored:
        return {name: stored[name] for name in stored if name != "origin"}


def label_free(w: Weights, general: Array, projected: Array) -> Array:
    """The part of the first network's input that is the same for every label."""
    return general @ w["first.general"] + projected.clip(min=0) @ w["first.states"]


def first_pass(
    w: Weights, shared: Array, likeness: Array, summary: Array, projected: Array, mean: Array
) -> Array:
    """Read tokens by their likeness to the seeds. `mean` is the seeds' own `projected` state."""
    inputs = likeness @ w["first.likeness"] + (projected * mean) @ w["first.product"]
    return _convolved(w, "first", shared + inputs + summary @ w["first.summary"])


def second_pass(w: Weights, hidden: Array, guess: Array, summary: Array) -> Array:
    """Read them again, by their likeness to all that the first pass found."""
    inputs = hidden @ w["second.hidden"] + guess @ w["second.guess"]
    return _convolved(w, "second", inputs + summary @ w["second.summary"])


def token_odds(w: Weights, name: str, hidden: Array) -> Array:
    """Give the log-odds of INSIDE, FIRST, LAST, GOES_ON and GOES_BACK."""
    return hidden @ w[f"{name}.output"] + w[f"{name}.output_bias"]


def row_odds(w: Weights, name: str, features: Array) -> Array:
    """Give the log-odds that each string is a "term", or that each occurrence is a "mention"."""
    hidden = (features @ w[f"{name}.input"] + w[f"{name}.bias"]).clip(min=0)
    direct = features @ w[f"{name}.direct"] + w[f"{name}.output_bias"]
    return (hidden @ w[f"{name}.output"] + direct)[:, 0]


def _convolved(w: Weights, name: str, inputs: Array) -> Array:
    hidden = (inputs + w[f"{name}.bias"]).clip(min=0)
    for layer in range(MARGIN):
        window = hidden[..., :-2, :], hidden[..., 1:-1, :], hidden[..., 2:, :]
        kernel, bias = w[f"{name}.kernels"][layer], w[f"{name}.biases"][layer]
        mixed = window[0] @ kernel[0] + window[1] @ kernel[1] + window[2] @ kernel[2]
        hidden = window[1] + (mixed + bias).clip(min=0)
    return hidden
