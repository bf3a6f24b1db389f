"""Deciding whether each record that is read is a new document, a known one or a correction."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from bootie.errors import BootieError, count, quoted
from bootie.readers.documents import Document, read_documents, relative_name, with_mail
from bootie.readers.files import STANDARD_INPUT
from bootie.readers.formats import Reading
from bootie.store import intake, kept_work, texts
from bootie.text.words import TOKEN

logger = logging.getLogger(__name__)


class Intake:
    def __init__(
        self, db: Database, base: Path, check: Callable[[Document], object], *, replace: bool
    ) -> None:
        """With `replace`, an id means the same document whichever file has it."""
        self.db, self._base, self._check, self._replace = db, base, check, replace
        self.last = texts.last_number(db)
        #: Of "fresh", "characters", "unchanged", "redescribed" (in its other fields) and "empty".
        self.counts: Counter[str] = Counter()
        self._clashes: dict[tuple[str, str], str] = {}  # An id for each new file and old one.
        self._is_gone = cache(lambda file: not (base / file).exists())
        intake.begin(db)

    def read(self, files: Sequence[Path], reading: Reading) -> None:
        """Store the files' documents. Every fault is found before any is reported."""
        faults, reading = [], with_mail(reading, files)
        for path in files:
            before = self.counts.copy()
            try:
                with self.db.atomic():
                    self._read_file(path, read_documents(path, reading, self._base))
            except BootieError as error:
                self.counts = before
                faults.append(str(error))
        _report(list(dict.fromkeys(faults)), len(files), reading.skip_unreadable)
        for (new, old), example in list(self._clashes.items())[:5]:
            logger.warning(
                f'{new} has ids that {old} has too. Both are kept, with ids such as "{example}". '
                'If it corrects that file, add it again with "bootie add --replace".'
            )
        if self.counts["empty"]:
            logger.warning(f"Skipped {count(self.counts['empty'], 'empty document')}.")

    def finish(self) -> list[int]:
        """Delete the documents that no file has any longer, and return their numbers."""
        db, gone = self.db, []
        kept: list[str] = []
        decided = kept_work.digests_decided_on(db)
        for number, document_id in intake.leaving(db):
            if not intake.hand_over(db, number):
                kept += filter(None, [kept_work.set_aside(db, number, document_id, decided)])
                texts.delete_document(db, number)
                gone.append(number)
        kept_work.restore_work(db)
        if kept := [name for name in kept if kept_work.is_replaced(db, name)]:
            logger.warning(
                f"You had worked on {count(len(kept), 'replaced document')}. The old text and that "
                f"work are kept in the table replaced_documents, as {quoted(kept)}, and any gold "
                'still counts. To erase one, give that id to "bootie remove --document".'
            )
        return gone

    def insert(self, document: Document) -> None:
        texts.insert_document(self.db, document, document.digest)
        self.counts.update(fresh=1, characters=len(document.text))

    def _read_file(self, path: Path, documents: Iterable[Document]) -> None:
        file, has_text = relative_name(path, self._base), False
        for document in documents:
            self._check(document)
            if not TOKEN.search(document.text):
                self.counts["empty"] += 1
                continue
            # A file that has lost all its text is more likely a mishap than a wish.
            if not has_text:
                # Each stream has the same name, and says nothing of the one before it.
                intake.begin_file(self.db, "" if path is STANDARD_INPUT else file)
                has_text = True
            if first := intake.claim(self.db, document.id, document.source):
                raise BootieError(
                    f'{document.source}: the id "{document.id}" is already used at {first}.\n'
                    "Give each document its own id, or name another field with --id-field."
                )
            self._store(document, document.digest[:12] if path is STANDARD_INPUT else file)
        if not has_text and self.last and texts.from_path(self.db, file):
            logger.warning(
                f"{path} has no text now. What was read from it stays, "
                'until you give it to "bootie remove --corpus".'
            )

    def _store(self, document: Document, file: str) -> None:
        """If another file has its id, both are kept, and this one's id gains its file's name."""
        db, given_id, digest = self.db, document.id, document.digest
        own_id = f"{given_id} ({file})"
        holder, earlier = intake.with_id(db, given_id), intake.with_id(db, own_id)
        is_taken = holder is not None and holder.file != file and not self._replace
        if is_taken or (earlier and not self._replace):
            document = document._replace(id=own_id)
        for old in filter(None, [None if is_taken else holder, earlier]):
            intake.let_go(db, old.number)

        same = intake.take_back(db, digest)
        if same is None and self.last:
            if given_id == file or given_id.startswith(f"{file}:"):
                same = intake.same_row(db, file, digest, document.meta, self.last)
            else:
                same = intake.same_record(db, given_id, digest, self.last)
            if same and not self._is_gone(same.file):
                copy_id = document.id if document.id != same.id else own_id
                intake.save_copy(db, same.number, copy_id, document.source)
                self.counts["unchanged"] += 1
                return
            if same and same.id == given_id:
                document = document._replace(id=given_id)
        if same:
            self.counts["unchanged" if same.meta == document.meta else "redescribed"] += 1
            texts.describe_document(db, same.number, document.id, document.source, document.meta)
            return
        if holder and is_taken and not earlier:
            self._clashes.setdefault((texts.file_of(document.source), holder.file), own_id)
        self.insert(document)


def _report(faults: list[str], files: int, skip_unreadable: bool) -> None:
    causes = "".join(f"\n  {fault.splitlines()[0]}" for fault in faults)
    if faults and skip_unreadable:
        logger.warning(f"Skipped {count(len(faults), 'unreadable file')}:{causes}")
    elif len(faults) > 1:
        remedies = "\n".join(dict.fromkeys(fault.splitlines()[-1] for fault in faults))
        raise BootieError(
            f"{len(faults):,} files cannot be read:{causes}\n{remedies}\n"
            "Or go on without them, with --skip-unreadable."
        )
    elif faults:
        other_way = "\nOr go on without this file, with --skip-unreadable." * (files > 1)
        raise BootieError(faults[0] + other_way)
