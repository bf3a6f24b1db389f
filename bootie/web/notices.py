"""What the next page has to tell the user."""

import logging
import re
from threading import get_ident
from typing import NamedTuple

logger = logging.getLogger("bootie")


class Notice(NamedTuple):
    text: str
    kind: str = "done"  # Or "warning", "fault", or "undoable" for a decision.

    @property
    def lines(self) -> list[str]:
        """Leave out any remedy that needs a terminal."""
        first, *rest = self.text.splitlines()
        return [first, *(line for line in rest if not re.search(r'"bootie \w| --\w', line))]


class Warnings(logging.Handler):
    """While it is open, turns what its thread logs into notices."""

    def __init__(self, notices: list[Notice]) -> None:
        super().__init__(logging.WARNING)
        self._notices, self._thread = notices, get_ident()

    def __enter__(self) -> None:
        logger.addHandler(self)

    def __exit__(self, *_: object) -> None:
        logger.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._notices.append(Notice(record.getMessage(), "warning"))
