"""Install a version of Python from conda-forge into a folder: fetch_python.py VERSION FOLDER."""

import asyncio
import sys

import rattler


async def fetch(version: str, folder: str) -> None:
    packages = await rattler.solve(
        ["conda-forge"], [f"python={version}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    print(f"Python {sys.argv[1]} is not on PATH; taking it from conda-forge.", file=sys.stderr)
    asyncio.run(fetch(*sys.argv[1:]))
