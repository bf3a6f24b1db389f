"""The methods by name. Each is imported only when it is used, so listing them costs nothing."""

from typing import TYPE_CHECKING

from bootie.errors import BootieError, quoted

if TYPE_CHECKING:
    from bootie.loop.method import Embed, Method

DEFAULT_METHOD = "agreement"
METHODS = (
    DEFAULT_METHOD,
    "basilisk",
    "meta-bootstrapping",
    "yarowsky",
    "yarowsky-cautious",
    "dl-cotrain",
)


def load_method(name: str, embed: "Embed | None") -> "Method":
    from bootie.loop.basilisk import Basilisk
    from bootie.loop.decision_lists import CoTrain, Yarowsky
    from bootie.loop.meta_bootstrapping import MetaBootstrapping

    match name:
        case "agreement":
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
    raise BootieError(f'There is no method "{name}".\nChoose from {quoted(METHODS, 20)}.')
