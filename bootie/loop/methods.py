"""The methods by name. Each is imported only when it is used, so listing them costs nothing."""

from typing import TYPE_CHECKING

from bootie.errors import BootieError, quoted

if TYPE_CHECKING:
    from bootie.loop.method import Embed, Method

DEFAULT_METHOD = "agreement"
GRAPHS = ("lp-zgl", "adsorption", "mad")
_FOR_TERMS = (
    *(DEFAULT_METHOD, "basilisk", "meta-bootstrapping", "yarowsky", "yarowsky-cautious"),
    *("dl-cotrain", "co-training", "co-em", *GRAPHS),
)
#: These are for relations. Each kind of method leaves the other kind's labels to the default.
SNOWBALLS = ("snowball", "breds")
_FOR_ITEMS = (
    *("blend", "self-training", "nb-em", "gmm-em", "s3vm", "dualist", "yarowsky", "co-training"),
    *("co-training-separate", "co-training-random", "co-training-naive", "co-training-agreement"),
    *("greedy-agreement", "co-em", "goldman-zhou", "tri-training", *GRAPHS),
)
#: Each task's methods, with its default first.
TASKS = {
    "terms": _FOR_TERMS + SNOWBALLS,
    "topics": _FOR_ITEMS,
    "senses": _FOR_ITEMS,
    "attributes": ("kylin",),
}
METHODS = tuple(dict.fromkeys(name for names in TASKS.values() for name in names))


def chosen_method(task: str, name: str | None) -> str:
    if name is not None and name not in TASKS[task]:
        raise BootieError(
            f'There is no method "{name}" for {task}.\nChoose from {quoted(TASKS[task], 30)}.'
        )
    return name or TASKS[task][0]


def load_method(name: str, embed: Embed | None) -> Method:
    """Return a method for terms."""
    from bootie.loop.basilisk import Basilisk
    from bootie.loop.decision_lists import CoTrain, Yarowsky
    from bootie.loop.meta_bootstrapping import MetaBootstrapping

    match name:
        case "agreement" | "snowball" | "breds":
            from bootie.loop.agreement.method import Agreement

            return Agreement(embed)
        case "basilisk":
            return Basilisk()
        case "meta-bootstrapping":
            return MetaBootstrapping()
        case "yarowsky" | "yarowsky-cautious":
            return Yarowsky(cautious=name != "yarowsky")
        case "dl-cotrain":
            return CoTrain()
    from bootie.loop.learners import Graph, TwoViews

    return Graph(name) if name in GRAPHS else TwoViews(name)
