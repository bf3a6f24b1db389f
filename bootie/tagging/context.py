"""What the accurate tagger sees beyond the fast one's features: the encoder's states."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse

from bootie.models.embeddings import Embeddings
from bootie.models.states import as_rows, passages, projected, read_passages
from bootie.tagging.tagger import ENCODER, State, named_from
from bootie.text.tokens import Tokens

if TYPE_CHECKING:
    from bootie.models.encoder import Encoder


@dataclass
class Context:
    settings: dict[str, Any]  # The encoder's name and versions.
    centre: np.ndarray  # The mean state.
    weights: np.ndarray  # Groups of labels, by `neighbours`, by dimensions, by traits.
    own_encoder: Encoder | None = None  # An exported pipeline carries one.

    @property
    def encoder(self) -> Encoder:
        return self.own_encoder or Embeddings(self.settings, None).loaded()

    def state(self) -> State:
        return {"encoder": self.settings}, {"centre": self.centre, "state_weights": self.weights}

    @classmethod
    def from_state(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self | None:
        """An exported pipeline has the encoder's own arrays as well."""
        if "encoder" not in values:
            return None
        context = cls(values["encoder"], arrays["centre"], arrays["state_weights"])
        if own := named_from(ENCODER, arrays):
            from bootie.models.encoder import Encoder

            context.own_encoder = Encoder(own)
        return context

    def scores(self, tokens: Tokens, states: np.ndarray, group: int) -> list[np.ndarray]:
        """Give tokens by traits, for what each of the `neighbours` adds."""
        steps = neighbours(tokens)
        by_state = projected(states, self.centre, np.hstack(self.weights[group]))
        parts = np.hsplit(by_state, len(steps))
        return [step @ part for step, part in zip(steps, parts, strict=True)]


def states_of(encoder: Encoder, tokens: Tokens) -> np.ndarray:
    """Read all of some text, a passage at a time, so that its length has no limit."""
    written = list(map(tokens.written, *passages(tokens), strict=True))
    return as_rows(read_passages(encoder, written), len(tokens))


def neighbours(tokens: Tokens) -> list[sparse.sparray]:
    """Return matrices that fetch each token's own row, the last's and the next's."""
    size, goes_on = len(tokens), (~tokens.opens_sentence[1:]).astype(np.float32)
    last = sparse.diags_array(goes_on, offsets=-1, shape=(size, size), format="csr")
    return [sparse.eye_array(size, dtype=np.float32, format="csr"), last, last.T]
