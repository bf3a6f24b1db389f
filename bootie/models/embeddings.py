"""Vectors for terms: computed when first asked for, and kept in the project."""

import logging
from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.parallel.installed import located
from bootie.store import vectors

if TYPE_CHECKING:
    from bootie.models.encoder import Encoder

NO_ENCODER = "none"
LONGEST_KEY = 100
MOST_KEPT = 100_000

logger = logging.getLogger(__name__)


def choose_encoder(name: str | None, default: str) -> dict[str, str]:
    """Return the settings for an encoder, having made sure that it loads."""
    if name is not None and name.lower() == NO_ENCODER:
        return {"encoder": NO_ENCODER}
    from bootie.models.encoder import load_encoder

    chosen = located(name) if name else default
    try:
        return {"encoder": chosen} | load_encoder(chosen).versions
    except BootieError:
        if name is not None:
            raise
    logger.warning(
        f"The encoder {default} cannot be had, so this project has none and is less "
        'precise. To do better, run "bootie switch --encoder '
        f'{default}" with huggingface.co in reach, or give it a folder.'
    )
    return {"encoder": NO_ENCODER}


class Embeddings:
    def __init__(self, settings: Mapping[str, Any], db: Database | None) -> None:
        """`settings` are the project's. Without its `db`, every vector is computed anew."""
        self.settings, self.encoder, self.db = settings, settings["encoder"], db
        self._known: dict[str, bytes] = {}
        self._unsaved: dict[str, bytes] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return self.cached(texts, lambda missing: self._for_phrases().encode(missing))

    def in_context(self, texts: Sequence[str]) -> np.ndarray:
        """Return vectors for the word after each text's one tab."""
        return self.cached(texts, lambda missing: self.loaded().encode_in_context(missing), "\t")

    def cached(
        self, texts: Sequence[str], compute: Callable[[list[str]], list[bytes]], prefix: str = ""
    ) -> np.ndarray:
        """Return vectors from any model. One that is not the project's encoder needs a prefix."""
        keys = [_key(prefix + text) for text in texts]
        if self.db is not None:
            self._known |= vectors.read(self.db, {key for key in keys if key not in self._known})
        named = zip(keys, texts, strict=True)
        if missing := {key: text for key, text in sorted(named) if key not in self._known}:
            computed = dict(zip(missing, compute(list(missing.values())), strict=True))
            self._known |= computed
            self._unsaved |= computed
        joined = b"".join(self._known[key] for key in keys)
        return np.frombuffer(joined, np.int8).reshape(len(texts), -1).astype(np.float32)

    def forget_if_many(self) -> None:
        """Keep the memory of a stream within bounds. Its common words soon come back."""
        if len(self._known) > MOST_KEPT:
            self._known, self._unsaved = {}, {}

    def save(self) -> None:
        if self.db is not None:
            vectors.save(self.db, self._unsaved)
        self._unsaved = {}

    def _for_phrases(self) -> Encoder:
        from bootie.models.encoder import load_encoder

        name = self.settings.get("phrase_encoder")
        return load_encoder(name) if name else self.loaded()

    @property
    def identity(self) -> dict[str, str]:
        """The settings by which a stored tagger finds this very encoder again."""
        return {"encoder": self.encoder} | self.loaded().versions

    def loaded(self) -> Encoder:
        from bootie.models.encoder import load_encoder

        encoder = load_encoder(self.encoder)
        if any(self.settings.get(name, now) != now for name, now in encoder.versions.items()):
            raise BootieError(
                f'The encoder "{self.encoder}" has changed since it made this project\'s vectors.\n'
                'Put its old files back, or name it to "bootie switch --encoder" to use the new.'
            )
        return encoder


def _key(text: str) -> str:
    """A key is stored twice, so a passage would take more room than its vector."""
    return text if len(text) <= LONGEST_KEY else blake2b(text.encode(), digest_size=16).hexdigest()
