"""Whether one text follows from another, by a model of natural-language inference."""

import logging
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from hashlib import blake2b

import numpy as np
from scipy.special import log_softmax, softmax

from bootie.models.bert import CLASSIFIER
from bootie.models.defaults import ENTAILMENT
from bootie.models.embeddings import Embeddings
from bootie.models.encoder import Encoder, model_arrays
from bootie.progress import stage

STEPS = 12  # A log-probability is kept in a byte, with so many steps to the unit.
MANY_PAIRS = 200

logger = logging.getLogger(__name__)


class Entailment:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._encoder, self._classifier = Encoder(arrays), [arrays[name] for name in CLASSIFIER]

    def __call__(self, pairs: Sequence[tuple[str, str]], kept: Embeddings) -> np.ndarray:
        """Give each premise and hypothesis the probabilities of three verdicts.

        They are contradiction, entailment and neither, in that order.
        """
        # Digests, so that no sentence outlives its document.
        named = {blake2b(repr(pair).encode(), digest_size=12).hexdigest(): pair for pair in pairs}
        place = {pair: number for number, pair in enumerate(named.values())}

        def compute(keys: list[str]) -> list[bytes]:
            with ThreadPoolExecutor(os.cpu_count()) as threads:
                verdicts = threads.map(lambda key: self._verdict(*named[key]), keys)
                is_long = len(keys) >= MANY_PAIRS
                return list(
                    stage("Judging statements", verdicts, len(keys)) if is_long else verdicts
                )

        if not pairs:
            return np.zeros((0, 3), np.float32)
        levels = kept.cached(list(named), compute, "\n")[[place[pair] for pair in pairs]]
        return softmax(levels / STEPS, axis=1)

    def _verdict(self, premise: str, hypothesis: str) -> bytes:
        dense, dense_bias, output, output_bias = self._classifier
        hidden = np.tanh(dense @ self._encoder.pair_state(premise, hypothesis) + dense_bias)
        levels = np.rint(STEPS * log_softmax(output @ hidden + output_bias))
        return levels.clip(min=-127).astype(np.int8).tobytes()


def entailment_arrays() -> dict[str, np.ndarray]:
    return model_arrays(ENTAILMENT, classifies=True)


@cache
def load_entailment() -> Entailment | None:
    try:
        return Entailment(entailment_arrays())
    except OSError:
        logger.warning(
            f"{ENTAILMENT} cannot be had, so relations will be less precise. To do better, run "
            "this again with huggingface.co in reach."
        )
        return None
