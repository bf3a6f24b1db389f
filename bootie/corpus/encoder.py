"""Turning short texts into vectors with a small pretrained model."""

import hashlib
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from bootie.errors import BootieError
from bootie.learn.similarity import unit
from bootie.stages import stage

MODEL_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
MOST_PIECES, MOST_PIECES_IN_CONTEXT = 64, 256
MANY_TEXTS = 5000

logger = logging.getLogger(__name__)


class Encoder:
    def __init__(self, name: str) -> None:
        """Load a model from a folder or from the Hugging Face hub."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            model = fetch(name, MODEL_FILE).read_bytes()
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(fetch(name, TOKENIZER_FILE)))
        # Both libraries raise plain `Exception` for a file that they cannot read.
        except Exception as error:
            raise BootieError(
                f'The encoder "{name}" cannot be loaded: {str(error).splitlines()[0]}\n'
                f"It must be a model at huggingface.co, or a folder, with {MODEL_FILE} and "
                f'{TOKENIZER_FILE}. To do without, use "bootie init --encoder none".'
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_PIECES_IN_CONTEXT)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.version = hashlib.sha256(model).hexdigest()[:12]

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector of signed bytes for each text."""

        def one(text: str) -> bytes:
            pieces = self._tokenizer.encode(text).ids
            return as_bytes(self._states(pieces[:-1][: MOST_PIECES - 1] + pieces[-1:]).sum(axis=0))

        return _on_all_cores(one, texts)

    def encode_in_context(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector for the word after each text's tab, followed by one for the whole."""

        def one(text: str) -> bytes:
            encoding = self._tokenizer.encode(text.replace("\t", ""))
            states = self._states(encoding.ids)
            word, whole = states[encoding.char_to_token(text.index("\t")) or 0], states.mean(axis=0)
            return as_bytes(np.r_[unit(word), unit(whole) / 2])

        return _on_all_cores(one, texts)

    def _states(self, ids: list[int]) -> np.ndarray:
        # One text at a time: in a batch, a quantised model's output depends on the others.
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


@lru_cache(maxsize=2)
def load_encoder(name: str) -> Encoder:
    return Encoder(name)


def as_bytes(vector: np.ndarray) -> bytes:
    """Keep a vector's direction, in one signed byte for each dimension."""
    return np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()


def fetch(name: str, file: str) -> Path:
    """Find a model's file in a folder, or else at the Hugging Face hub."""
    if Path(name).is_dir():
        return Path(name, file)
    if isinstance(cached := try_to_load_from_cache(name, file), str):
        return Path(cached)
    logger.warning(f"Downloading {file} of {name} from huggingface.co, once only.")
    return Path(hf_hub_download(name, file))
