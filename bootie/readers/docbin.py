"""Reading spaCy's own files of documents."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from bootie.errors import BootieError
from bootie.readers.files import check_growth, most_unpacked, read_bytes


def read_docbin(path: Path) -> Iterator[Doc]:
    content = read_bytes(path)
    try:
        # spaCy would unpack it whatever its size.
        most = most_unpacked(len(content))
        check_growth(path, len(content), len(zlib.decompressobj().decompress(content, most + 1)))
        yield from DocBin().from_bytes(content).get_docs(Vocab())
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise BootieError(
            f"{path} is not a DocBin: {error}\nWrite it with spaCy's DocBin.to_disk."
        ) from error
