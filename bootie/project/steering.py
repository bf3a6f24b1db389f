"""The methods by which the user overrules the loop, and those that say what to look at."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from bootie.entries import ACCEPTED, GIVEN, REJECTED, WITHDRAWN, Entry
from bootie.project.base import Base, Paths
from bootie.results import Question, Variant
from bootie.store import index, log, texts, verdicts

if TYPE_CHECKING:
    from bootie.steering.queue import Asked


class Steering(Base):
    """With `settle=False` a decision is only logged, which is instant. `settle` does the rest."""

    _queue: tuple[object, list[Asked]] | None = None

    def accept(
        self,
        *texts: str,
        label: str | None = None,
        files: Paths = (),
        encoding: str = "UTF-8",
        settle: bool = True,
    ) -> list[Entry]:
        """Keep terms, patterns, pairs or documents for good. A rival label loses them."""
        return self._decide(ACCEPTED, texts, label, files, encoding, settle)

    def reject(
        self,
        *texts: str,
        label: str | None = None,
        files: Paths = (),
        encoding: str = "UTF-8",
        settle: bool = True,
    ) -> list[Entry]:
        """Bar them from a label: by default the one that has them, else all.

        What rested on them alone is withdrawn, and is also in the list that is returned.
        """
        return self._decide(REJECTED, texts, label, files, encoding, settle)

    def undo(self, *, settle: bool = True) -> list[Entry]:
        """Take back the latest decision, merger, verdict or change of seeds."""
        from bootie.actions.decide import undo

        with self._transaction(writes=True):
            undone = undo(self.db)
            if settle:
                self._settle()
        return undone

    def settle(self) -> None:
        """Bring the mentions into line with whatever was done with `settle=False`."""
        with self._transaction(writes=True):
            self._index()

    def queue(
        self, limit: int = 20, label: str | None = None, kind: str | None = None
    ) -> list[Question]:
        """Return the open questions whose answers would teach the most.

        They are ranked again only after an iteration or a settled decision.
        """
        with self._transaction(writes=False):
            label, text = self._label(label), texts.text_version(self.db)
            basis = (
                log.latest_id(self.db),
                log.seeds_version(self.db),
                text,
                index.left_out(self.db),
            )
            if self._queue is None or self._queue[0] != basis:
                self._queue = basis, self._job.questions()
            decided = log.decided(self.db)
            settled = {key for (key, _), status in decided.items() if status in GIVEN}
            wanted = (
                asked
                for asked in self._queue[1]
                if label in (None, asked.entry.label)
                and kind in (None, asked.entry.kind)
                and asked.entry.key not in settled
                and (asked.entry.key, asked.entry.label) not in decided
            )
            return [asked.question() for asked in islice(wanted, limit)]

    def variants(self, label: str | None = None) -> list[Variant]:
        """Suggest terms that name one thing: spellings, plurals, abbreviations and short names."""
        from bootie.steering.variants import suggestions

        with self._transaction(writes=False):
            return suggestions(self.db, self._label(label))

    def merge(self, canonical: str, *texts: str) -> list[Entry]:
        """Give some terms one canonical name, which may be one of them or an id of your own."""
        from bootie.steering.merging import merge

        with self._transaction(writes=True):
            return merge(self.db, canonical, texts)

    def separate(self, first: str, second: str) -> list[Entry]:
        """Say that two terms name different things."""
        from bootie.steering.merging import separate

        with self._transaction(writes=True):
            return separate(self.db, first, second)

    def audit_sample(self, size: int = 30, label: str | None = None) -> list[Question]:
        """Return the random finds still to be judged, for `size` verdicts on each label."""
        from bootie.steering.audit import sample

        with self._transaction(writes=False):
            return sample(self.db, size, self._label(label))

    def judge(self, text: str, label: str, is_right: bool | None) -> list[Entry]:
        """Give a verdict in the audit, which also accepts or rejects the item. None skips it."""
        from bootie.actions import decide
        from bootie.steering.audit import find

        with self._transaction(writes=True):
            entry = find(self.db, *decide.named(self.db, text), self._label(label) or label)
            batch, status = log.next_batch(self.db), ACCEPTED if is_right else REJECTED
            decisions = (
                []
                if is_right is None
                else decide.decide(self.db, [decide.Named(text, label)], status)
            )
            verdicts.save(self.db, batch, entry, is_right)
        return decisions

    def audit(self, label: str | None = None) -> list[dict[str, Any]]:
        """Return each label's precision by the verdicts so far, with a 95% confidence interval."""
        from bootie.steering.audit import estimates

        with self._transaction(writes=False):
            return estimates(self.db, self._label(label))

    def _decide(
        self,
        status: str,
        texts: tuple[str, ...],
        label: str | None,
        files: Paths,
        encoding: str,
        settle: bool,
    ) -> list[Entry]:
        from bootie.actions import decide, decision_files
        from bootie.actions.decide_values import decide_values

        named = [decide.Named(text, label) for text in texts]
        named += decision_files.read(files, status, label, encoding)
        with self._transaction(writes=True):
            if self.task == "attributes":
                return decide_values(self.db, named, status)
            decisions = decide.decide(self.db, named, status)
            if settle:
                self._settle(decisions)
        return decisions

    def _settle(self, decisions: Sequence[Entry] = ()) -> None:
        self._queue = None
        self._index([entry for entry in decisions if entry.status != WITHDRAWN])
