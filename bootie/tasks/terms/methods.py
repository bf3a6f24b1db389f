"""The methods by name. Each is imported only when it is used, so listing them costs nothing."""

from pkgutil import resolve_name
from typing import Any

from bootie.entries import DEFAULT_METHOD

#: Each is a module of this package, a class in it, and any arguments to make it with.
FOR_TERMS: dict[str, tuple[Any, ...]] = {
    DEFAULT_METHOD: ("agreement:Agreement",),
    "basilisk": ("classical:Basilisk",),
    "meta-bootstrapping": ("classical:MetaBootstrapping",),
    "yarowsky": ("classical:Yarowsky", False),
    "yarowsky-cautious": ("classical:Yarowsky", True),
    "dl-cotrain": ("classical:CoTrain",),
    "co-training": ("learners:TwoViews", "co-training"),
    "co-em": ("learners:TwoViews", "co-em"),
    "lp-zgl": ("learners:Graph", "HarmonicPropagation"),
    "adsorption": ("learners:Graph", "Adsorption"),
    "mad": ("learners:Graph", "ModifiedAdsorption"),
}
SNOWBALLS = ("snowball", "breds")
STRICT = "strict"  # The default method, held to the user's own patterns.
#: While one of these runs, any labels of terms get the default.
FOR_RELATIONS = (STRICT, *SNOWBALLS)
# With --until-done the batch grows, so that thousands of terms take tens of iterations.
GROWTH = 0.25


def load_method(name: str) -> Any:
    target, *arguments = FOR_TERMS.get(name, FOR_TERMS[DEFAULT_METHOD])
    return resolve_name(f"{__package__}.{target}")(*arguments)


def is_default(name: str) -> bool:
    return name in (DEFAULT_METHOD, *FOR_RELATIONS)
