"""The methods by name. Each is imported only when it is used, so listing them costs nothing."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bootie.errors import BootieError, quoted

if TYPE_CHECKING:
    from bootie.loop.method import Method

METHODS = {
    "basilisk": "bootie.loop.basilisk:Basilisk",
    "meta-bootstrapping": "bootie.loop.meta_bootstrapping:MetaBootstrapping",
}
DEFAULT_METHOD = "basilisk"


def load_method(name: str) -> "Method":
    if name not in METHODS:
        raise BootieError(f'There is no method "{name}".\nChoose from {quoted(list(METHODS), 20)}.')
    return resolve_name(METHODS[name])()
