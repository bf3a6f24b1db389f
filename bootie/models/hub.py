"""Finding a pretrained model's files, in a folder or at the Hugging Face hub."""

import logging
from hashlib import file_digest
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

# The default models are pinned, so that every machine gets the ones that bootie was fitted with.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
}

logger = logging.getLogger(__name__)


def fetch(name: str, file: str) -> Path:
    if Path(name).is_dir():
        return Path(name, file)
    revision = REVISIONS.get(name)
    if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
        return Path(cached)
    logger.warning(f"Downloading {file} of {name} from huggingface.co, once only.")
    return Path(hf_hub_download(name, file, revision=revision))


def fingerprint(path: Path) -> str:
    """Return a short digest of a file, since a model can change and keep its name."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:12]
