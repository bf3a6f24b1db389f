"""Finding a pretrained model's files, in a folder or at the Hugging Face hub."""

import logging
from collections.abc import Sequence
from hashlib import file_digest
from itertools import chain
from pathlib import Path

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError

from bootie.models.defaults import ENGLISH, ENTAILMENT, MULTILINGUAL, PHRASES

# The default models are pinned, so that every machine gets the ones that bootie was fitted with.
REVISIONS = {
    PHRASES: "751bff37182d3f1213fa05d7196b954e230abad9",
    ENGLISH: "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    MULTILINGUAL: "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    ENTAILMENT: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
}

# The hub's client fails at random if HF_HUB_ETAG_TIMEOUT is more than the system can wait.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 60 * 60)

logger = logging.getLogger(__name__)


def fetch(name: str, file: str) -> Path:
    if Path(name).is_dir():
        return Path(name, file)
    revision = REVISIONS.get(name)
    if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
        return Path(cached)
    logger.warning(f"Downloading {file} of {name} from huggingface.co, once only.")
    return Path(hf_hub_download(name, file, revision=revision))


def first_of(name: str, files: Sequence[str]) -> str:
    """Say which of some files a model has, or else name the last. One at hand needs no network."""
    if Path(name).is_dir():
        return next((file for file in files if Path(name, file).exists()), files[-1])
    revision = REVISIONS.get(name)
    cached = (
        f for f in files if isinstance(try_to_load_from_cache(name, f, revision=revision), str)
    )
    remote = (file for file in files[:-1] if _is_served(name, file))
    return next(chain(cached, remote), files[-1])


def _is_served(name: str, file: str) -> bool:
    address = hf_hub_url(name, file, revision=REVISIONS.get(name))
    try:
        return bool(get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT))
    except HfHubHTTPError:  # A mirror of the hub may not say why it has no such file.
        return False


def fingerprint(path: Path) -> str:
    """Return a short digest of a file, since a model can change and keep its name."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:12]
