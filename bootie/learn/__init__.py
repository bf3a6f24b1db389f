"""Learning on matrices: no text and no SQLite.

The estimators are imported on first use, as scikit-learn takes a second to load.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    name: module
    for module, names in {
        "blend": ("BlendedEM",),
        "co_training": ("SelfTraining", "CoTraining", "NaiveCoTraining", "AgreementCoTraining"),
        "committees": ("TriTraining", "GoldmanZhou"),
        "crf": ("CRF",),
        "gaussian": ("GaussianMixtureEM",),
        "graphs": ("HarmonicPropagation", "Adsorption", "ModifiedAdsorption"),
        "greedy_agreement": ("GreedyAgreement",),
        "naive_bayes": ("NaiveBayesEM", "CoEM", "Dualist"),
        "s3vm": ("S3VM",),
        "yarowsky": ("Yarowsky",),
    }.items()
    for name in names
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
