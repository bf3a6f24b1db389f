"""The methods by which the user overrules the loop."""

from bootie.entries import ACCEPTED, REJECTED, Entry
from bootie.project.base import Base


class Steering(Base):
    def accept(self, *texts: str, label: str | None = None) -> list[Entry]:
        """Make terms or patterns as sure as seeds. A rival label that held one loses it."""
        return self._decide(texts, label, ACCEPTED)

    def reject(self, *texts: str, label: str | None = None) -> list[Entry]:
        """Bar terms or patterns from a label: by default the one that has them, else all."""
        return self._decide(texts, label, REJECTED)

    def undo(self) -> list[Entry]:
        """Take back the latest acceptance, rejection or change of seeds."""
        from bootie.actions.decide import undo

        with self._changing():
            return undo(self.db)

    def _decide(self, texts: tuple[str, ...], label: str | None, status: str) -> list[Entry]:
        from bootie.actions import decide

        self._allow(texts)
        with self._changing():
            decisions = decide.decide(self.db, texts, label, status)
            self._job.check(decisions, needs_one=False)
        return decisions
