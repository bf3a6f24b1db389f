"""The batches of a parse that is not yet in the project, kept so that it can be resumed.

They cannot be in the project itself, which a failed command must leave as it was.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path

from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.store import connection

_CHECKSUM_BYTES = sha256().digest_size

logger = logging.getLogger(__name__)


class Unfinished:
    """A folder beside the project, with a file for each batch. It is made when first needed."""

    def __init__(self, project: Path, old: Database | None = None) -> None:
        """An `old` project, which is to be replaced, is looked in first."""
        self._old = old
        self.folder = Path(f"{project}-parsing")
        self._is_used = False

    def get(self, key: str) -> bytes | None:
        if self._old is not None and (found := parsed_batch(self._old, key)):
            return found
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        # A crash or a full disk may have cut the file short.
        if sha256(content).digest() != checksum:
            return None
        if not self._is_used:
            logger.warning(f"Resuming an interrupted parse from {self.folder}.")
        self._is_used = True
        return content

    def put(self, key: str, content: bytes) -> None:
        try:
            self.folder.mkdir(exist_ok=True)
            self._path(key).write_bytes(sha256(content).digest() + content)
        except OSError as error:
            raise BootieError(
                f"{self.folder} cannot be written: {error.strerror}.\n"
                "Check that the disk has room and that you can write there, and try again."
            ) from error
        self._is_used = True

    @contextmanager
    def until_stored(self) -> Iterator[None]:
        """Discard the batches if all goes well, and otherwise say where they are."""
        try:
            yield
        except BaseException:
            if self._is_used:
                logger.warning(
                    f"What was parsed is kept in {self.folder}. "
                    "Run the command again to carry on, or delete that folder."
                )
            raise
        self.discard()

    def discard(self) -> None:
        for path in self.folder.glob(self._path("*").name):
            path.unlink(missing_ok=True)
        with suppress(OSError):  # There may be no folder, or files in it that are not ours.
            self.folder.rmdir()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.batch"


def parsed_batch(old: Database, key: str) -> bytes | None:
    """Return a batch with its header, if the same text was parsed in the same way."""
    row = old.execute("select header, arrays from parses where key = ?", [key]).fetchone()
    return row and b"\n".join(row)


def take_vectors(db: Database, old: Database) -> None:
    """They are kept under the text's own words, so they may go only with the same text."""
    versions = ("encoder_version", "tokenizer_version")
    ours, theirs = ([*map(connection.settings(each).get, versions)] for each in (db, old))
    digests = (each.execute("select digest from documents order by 1") for each in (db, old))
    if ours == theirs:
        sql = "insert or ignore into states select ?, number, ? from documents where digest = ?"
        stored = "select key, states, digest from states join documents on number = document"
        db.conn.executemany(sql, old.execute(stored))
    if ours == theirs and all(one == other for one, other in zip_longest(*digests)):
        db.conn.executemany(
            "insert into vectors values (?, ?)", old.execute("select * from vectors")
        )
