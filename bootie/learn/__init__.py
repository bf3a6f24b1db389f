"""Learning on matrices: no text and no SQLite.

The estimators are imported on first use, as scikit-learn takes a second to load.
"""

from importlib import import_module
from typing import Any

_MODULES = {"CRF": "crf"}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
