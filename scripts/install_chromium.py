"""Make sure that the tests of the review page have a Chromium.

One on PATH comes first. Root can have Debian's, and anyone else Playwright's own.
"""

import os
import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome")


def on_path() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


def from_apt() -> bool:
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for arguments in (["update"], ["install", "--yes", "--no-install-recommends", "chromium"]):
        subprocess.run(["apt-get", "-qq", *arguments], env=quiet, check=False)
    return on_path() is not None


def from_playwright() -> bool:
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    return subprocess.run(command, check=False).returncode == 0


if __name__ == "__main__" and not (on_path() or from_apt() or from_playwright()):
    sys.exit("The tests need Chromium, which could not be installed. Put one on PATH.")
