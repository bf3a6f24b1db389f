"""Install spaCy's small English pipeline, which is not on PyPI, into this environment.

spaCy's own download comes first. Closed networks refuse it, but often mirror conda-forge.
"""

import asyncio
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

import rattler
import rattler.package_streaming

PIPELINE = "en_core_web_sm"
CONDA_PACKAGE = f"spacy-model-{PIPELINE}=3.8.0"


def from_spacy() -> bool:
    command = [sys.executable, "-m", "spacy", "download", PIPELINE]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


async def from_conda_forge() -> None:
    (records,) = await rattler.Gateway().query(
        ["conda-forge"], ["noarch"], [CONDA_PACKAGE], recursive=False
    )
    with tempfile.TemporaryDirectory() as folder:
        client = rattler.Client()
        await rattler.package_streaming.download_and_extract(client, records[0].url, Path(folder))
        shutil.copytree(
            Path(folder, "site-packages"), sysconfig.get_path("purelib"), dirs_exist_ok=True
        )


if __name__ == "__main__" and not find_spec(PIPELINE) and not from_spacy():
    print(f"spaCy could not download {PIPELINE}; taking it from conda-forge.", file=sys.stderr)
    asyncio.run(from_conda_forge())
