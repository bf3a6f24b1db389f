"""Asking a masked language model what kind of thing a name is.

The model is DistilBERT (Sanh et al., 2019). Its makers publish only its weights, and the usual
code to run them needs PyTorch, so its few lines of arithmetic are here in numpy.
"""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from bootie.errors import BootieError
from bootie.models.encoder import as_bytes
from bootie.models.hub import fetch, fingerprint
from bootie.progress import report

FILES = ("config.json", "tokenizer.json", "model.safetensors")
# The blank is filled with a class: "cities", "companies", "holidays".
QUESTION = "{} and other [MASK]."
MOST_NAME_PIECES = 24
PIECES_AT_ONCE = 800
DIMENSIONS = 192
CLASS_SHARE = 0.005


class LanguageModel:
    def __init__(self, name: str) -> None:
        """Load a model from a folder or from the Hugging Face hub."""
        self.name = name
        try:
            config, tokenizer, weights = (fetch(name, file) for file in FILES)
            sizes = json.loads(config.read_text(encoding="utf-8"))
            self._layers, self._heads = sizes["n_layers"], sizes["n_heads"]
            self.tokenizer = Tokenizer.from_file(tokenizer)
            self.tokenizer.padding = None
            self._compiled = self.tokenizer.compile()
            self.version = fingerprint(weights) + fingerprint(tokenizer)
            self._weights = {
                key.removeprefix("distilbert."): values.astype(np.float32, copy=False)
                for key, values in load_file(weights).items()
            }
            self._pieces = self._weights["embeddings.word_embeddings.weight"]
            self._answers(np.array([self._question("this")]))
        # These libraries raise plain `Exception` for a file that they cannot read.
        except Exception as error:
            raise BootieError(
                f'The language model "{name}" cannot be loaded: {str(error).splitlines()[0]}\n'
                "It must be a masked DistilBERT at huggingface.co, or in a folder, with "
                f'{", ".join(FILES)}. To do without, use "--language-model none".'
            ) from error

    @cached_property
    def piece_vectors(self) -> np.ndarray:
        """A short vector for each word piece of the tokenizer."""
        return self._main_directions.transform(self._pieces)

    def kinds(self, names: Sequence[str]) -> list[bytes]:
        """Return a vector of signed bytes for each name. Names of one kind get similar ones."""
        answers = self._ask(names)
        return [as_bytes(kind) for kind in answers @ self._main_directions.components_.T]

    def class_names(self, names: Sequence[str]) -> list[str]:
        """Return the words that most often fill the blank for some names, such as "drugs"."""
        scores = self._ask(names) @ self._pieces.T + self._weights["vocab_projector.bias"]
        shares = softmax(scores, axis=1).mean(axis=0)
        pieces = np.flatnonzero(shares > CLASS_SHARE).tolist()
        return [str(self._compiled.id_to_token(piece)) for piece in pieces]

    def _ask(self, names: Sequence[str]) -> np.ndarray:
        questions = [self._question(name) for name in names]
        # Questions of one length need no padding.
        by_length = defaultdict(list)
        for number, question in enumerate(questions):
            by_length[len(question)].append(number)
        batches = [
            numbers[start : start + PIECES_AT_ONCE // length]
            for length, numbers in by_length.items()
            for start in range(0, len(numbers), PIECES_AT_ONCE // length)
        ]
        answers, done = np.empty((len(names), self._pieces.shape[1]), np.float32), 0
        threads = ThreadPoolExecutor(os.cpu_count())
        try:
            with threadpool_limits(1):
                pieces = (np.array([questions[number] for number in batch]) for batch in batches)
                for batch, found in zip(batches, threads.map(self._answers, pieces), strict=True):
                    answers[batch], done = found, done + len(batch)
                    report("Reading the names", done, len(names))
        finally:
            threads.shutdown(cancel_futures=True)
        return answers

    @cached_property
    def _main_directions(self) -> PCA:
        return PCA(DIMENSIONS, svd_solver="covariance_eigh").fit(self._pieces)

    def _question(self, name: str) -> list[int]:
        start, *rest = self._compiled.encode(QUESTION.format("")).ids
        pieces = self._compiled.encode(name, add_special_tokens=False).ids
        return [start, *pieces[:MOST_NAME_PIECES], *rest]

    def _answers(self, pieces: np.ndarray) -> np.ndarray:
        """Return the model's last state at the blank, which the full stop and end mark follow."""
        positions = self._weights["embeddings.position_embeddings.weight"][: pieces.shape[1]]
        states = self._normalised(self._pieces[pieces] + positions, "embeddings.LayerNorm")
        for layer in range(self._layers):
            wanted = states[:, -3:-2] if layer == self._layers - 1 else states
            states = self._layer(wanted, states, f"transformer.layer.{layer}")
        states = _gelu(self._linear(states[:, 0], "vocab_transform"))
        return self._normalised(states, "vocab_layer_norm")

    def _layer(self, states: np.ndarray, context: np.ndarray, name: str) -> np.ndarray:
        def by_head(values: np.ndarray, part: str) -> np.ndarray:
            projected = self._linear(values, f"{name}.attention.{part}_lin")
            return projected.reshape(*values.shape[:2], self._heads, -1).swapaxes(1, 2)

        query, key, value = by_head(states, "q"), by_head(context, "k"), by_head(context, "v")
        attention = softmax(query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5, axis=-1)
        gathered = (attention @ value).swapaxes(1, 2).reshape(states.shape)
        states = states + self._linear(gathered, f"{name}.attention.out_lin")
        states = self._normalised(states, f"{name}.sa_layer_norm")
        hidden = _gelu(self._linear(states, f"{name}.ffn.lin1"))
        states = states + self._linear(hidden, f"{name}.ffn.lin2")
        return self._normalised(states, f"{name}.output_layer_norm")

    def _linear(self, values: np.ndarray, name: str) -> np.ndarray:
        rows = values.reshape(-1, values.shape[-1]) @ self._weights[f"{name}.weight"].T
        rows += self._weights[f"{name}.bias"]
        return rows.reshape(*values.shape[:-1], -1)

    def _normalised(self, values: np.ndarray, name: str) -> np.ndarray:
        centred = values - values.mean(axis=-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-12)
        return centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


@lru_cache(maxsize=1)
def load_language_model(name: str) -> LanguageModel:
    return LanguageModel(name)


def _gelu(values: np.ndarray) -> np.ndarray:
    """Hendrycks and Gimpel's approximation, which is several times faster than the error function.

    >>> _gelu(np.array([0.0, 1.0])).round(3).tolist()
    [0.0, 0.841]
    """
    return 0.5 * values * (1 + np.tanh(values * (0.797885 + 0.035677 * values * values)))
