"""Turning text into vectors with a pretrained model of the BERT family."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import batched
from pathlib import Path

# onnxruntime reports to its maker unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from bootie.errors import BootieError
from bootie.learn.similarity import unit
from bootie.models.hub import fetch, fingerprint, first_of
from bootie.progress import stage

MODEL_FILES = GRAPH_FILE, WEIGHTS_FILE = "onnx/model_quantized.onnx", "model.safetensors"
TOKENIZER_FILE, CONFIG_FILE = "tokenizer.json", "config.json"
MOST_PIECES, MOST_PIECES_IN_CONTEXT, MOST_PIECES_IN_PASSAGE = 64, 256, 510
MANY_TEXTS = 5000


# This reaches Windows' own tracing, and a program that imported onnxruntime before bootie did.
onnxruntime.disable_telemetry_events()


class Encoder:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Run the model that `model_arrays` read."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph, providers = arrays["graph"].tobytes(), ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(graph, options, providers)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._embeddings, self._positions = arrays.get("embeddings"), arrays.get("positions")
        self.tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        self.tokenizer.padding = self.tokenizer.truncation = None
        self._tokenizer = self.tokenizer.compile()
        self._word_pieces = lru_cache(maxsize=1 << 16)(self._cut)
        self.versions: dict[str, str] = {}

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector of signed bytes for each text."""

        def one(text: str) -> bytes:
            return as_bytes(self._states(self._pieces(text, MOST_PIECES)).sum(axis=0))

        return _on_all_cores(one, texts)

    def encode_in_context(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector for the word after each text's tab, followed by one for the whole."""

        def one(text: str) -> bytes:
            pieces = self._pieces(text.replace("\t", ""), MOST_PIECES_IN_CONTEXT)
            before = self._pieces(text.partition("\t")[0].rstrip(), MOST_PIECES_IN_CONTEXT)
            # The word's first piece stands where the text before it has its end mark.
            place = len(before) - 1 if len(before) < len(pieces) else 0
            states = self._states(pieces)
            word, whole = states[place], states.mean(axis=0)
            return as_bytes(np.r_[unit(word), unit(whole) / 2])

        return _on_all_cores(one, texts)

    def word_states(self, words: Sequence[str]) -> np.ndarray:
        """Read a passage, and return a state for each word. Each comes with any space before it."""
        pieces, (start, end) = list(map(self._word_pieces, words)), self._pieces("", 2)
        room = MOST_PIECES_IN_PASSAGE
        if self._positions is not None:
            room = min(room, len(self._positions) - 2)
        if len(words) > room:
            return np.vstack(
                [self.word_states(half) for half in batched(words, room, strict=False)]
            )
        most = max(map(len, pieces))
        while sum(min(len(own), most) for own in pieces) > room:
            most = min(most - 1, 32)
        sizes = np.array([min(len(own), most) for own in pieces])
        states = self._states([start, *(piece for own in pieces for piece in own[:most]), end])
        return np.add.reduceat(states[1:-1], sizes.cumsum() - sizes) / sizes[:, None]

    def pair_state(self, first: str, second: str) -> np.ndarray:
        """Read two texts together, and return the state that a classifier of pairs takes."""
        opening, closing = (
            self._pieces(text, MOST_PIECES_IN_CONTEXT // 2) for text in (first, second)
        )
        # As RoBERTa has it: two end marks stand between them.
        return self._states([*opening, opening[-1], *closing[1:]])[0]

    def common_words(self) -> list[str]:
        """List the words in lower case that are one piece each."""
        pieces = (piece.lstrip("Ġ▁") for piece in self._tokenizer.get_vocab())
        return [piece for piece in pieces if piece.isalpha() and piece.islower()]

    def _cut(self, word: str) -> list[int]:
        # A tokenizer drops some characters altogether, and a word needs at least one piece.
        found = (self._tokenizer.encode(text, add_special_tokens=False).ids for text in (word, "*"))
        return next(filter(None, found))

    def _pieces(self, text: str, most: int) -> list[int]:
        return self._tokenizer.encode(text, padding=None, truncation=Truncation(most)).ids

    def _states(self, ids: list[int]) -> np.ndarray:
        # One text at a time: in a batch, a quantised model's output depends on the others.
        if self._embeddings is not None and self._positions is not None:
            embedded = self._embeddings[ids] + self._positions[: len(ids)]
            return self._session.run(None, {"embedded": embedded[None]})[0][0]
        pieces = np.array([ids], np.int64)
        inputs = {
            "input_ids": pieces,
            "attention_mask": np.ones_like(pieces),
            "token_type_ids": np.zeros_like(pieces),
        }
        return self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]


def _on_all_cores(function: Callable[[str], bytes], texts: Sequence[str]) -> list[bytes]:
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        found = threads.map(function, texts)
        return list(stage("Encoding", found, len(texts)) if len(texts) >= MANY_TEXTS else found)


def load_encoder(name: str) -> Encoder:
    """Load a model once, or again if it is a folder whose files have since been written."""
    files = (Path(name, file) for file in (GRAPH_FILE, WEIGHTS_FILE, TOKENIZER_FILE))
    return _loaded(name, *(path.stat().st_mtime_ns for path in files if path.exists()))


@lru_cache(maxsize=3)
def _loaded(name: str, *_written: int) -> Encoder:
    try:
        encoder = Encoder(model_arrays(name))
        files = {"encoder": first_of(name, MODEL_FILES), "tokenizer": TOKENIZER_FILE}
        encoder.versions = {f"{n}_version": fingerprint(fetch(name, f)) for n, f in files.items()}
    # onnxruntime raises plain `Exception` for a file that it cannot read.
    except Exception as error:
        raise BootieError(
            f'The encoder "{name}" cannot be loaded: {str(error).splitlines()[0]}\n'
            "It must be a BERT, RoBERTa or DistilBERT at huggingface.co, or in a folder, with "
            f"{TOKENIZER_FILE}, and with {WEIGHTS_FILE} and {CONFIG_FILE} or {GRAPH_FILE}. "
            'To do without, use "--encoder none".'
        ) from error
    return encoder


def model_arrays(name: str, *, classifies: bool = False) -> dict[str, np.ndarray]:
    """Read all that it takes to run a model, from a folder or from the Hugging Face hub."""
    if not classifies and first_of(name, MODEL_FILES) == GRAPH_FILE:
        arrays = {"graph": np.fromfile(fetch(name, GRAPH_FILE), np.uint8)}
    else:
        from bootie.models.bert import Bert

        bert = Bert(fetch(name, CONFIG_FILE), fetch(name, WEIGHTS_FILE), classifies)
        arrays = {"embeddings": bert.pieces, "positions": bert.positions} | bert.classifier
        arrays["graph"] = np.frombuffer(bert.graph(), np.uint8)
    return arrays | {"tokenizer": np.fromfile(fetch(name, TOKENIZER_FILE), np.uint8)}


def as_bytes(vector: np.ndarray) -> bytes:
    """Keep a vector's direction, in one signed byte for each dimension."""
    return np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
