"""Reading gold files, in the project's own labels."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from bootie.actions.inputs import as_paths
from bootie.corpus.files import find_files
from bootie.corpus.formats import Reading
from bootie.corpus.gold import FORMATS, Gold, read_gold
from bootie.corpus.text import TOKEN
from bootie.errors import BootieError, count, quoted

logger = logging.getLogger(__name__)


def gold_documents(
    given: Any,
    reading: Reading,
    labels: Collection[str],
    rename: Mapping[str, str],
    with_relations: bool = False,
) -> list[Gold]:
    """Read the files and folders in `given`. A list may also hold documents that are ready."""
    ready = [each for each in given if isinstance(each, Gold)] if isinstance(given, list) else []
    paths = as_paths([each for each in given if not isinstance(each, Gold)] if ready else given)
    listed = find_files(paths, FORMATS, "bootie")
    if skipped := [path.name for path in listed.skipped if path.name[0] != "."]:
        logger.warning(f"Skipped {quoted(skipped)} among the gold; to read one, name it itself.")
    documents = ready + [
        document for path in listed.files for document in read_gold(path, reading, with_relations)
    ]
    found = labels_of(documents)
    if not found and not (with_relations and any(each.relations for each in documents)):
        raise BootieError(
            f"There are no labelled spans in {', '.join(map(str, paths)) or '--gold'}.\n"
            'Give JSON Lines with "text" and "spans", a CoNLL file or a DocBin.'
        )
    _check_edges(documents)
    found = sorted({*found, *(r.label for document in documents for r in document.relations)})
    own = own_labels(found, labels, rename)
    return [
        document._replace(
            spans=[span._replace(label=own[span.label]) for span in document.spans],
            relations=[each._replace(label=own[each.label]) for each in document.relations],
        )
        for document in documents
    ]


def own_labels(
    found: list[str], labels: Collection[str], rename: Mapping[str, str]
) -> dict[str, str]:
    """Map each gold label to the project's, if it differs only in case or "_" or is renamed."""
    renamed = {_plain(old): new for old, new in rename.items()}
    if unknown := [old for old in rename if _plain(old) not in map(_plain, found)]:
        raise BootieError(
            f"The gold has no label {quoted(unknown)}; it has {quoted(found, 20)}.\n"
            "Put the gold's label first, as in --rename PER=people."
        )
    names = {label: renamed.get(_plain(label), label) for label in found}
    spelling = {_plain(label): label for label in (*names.values(), *labels)}
    return {label: spelling[_plain(name)] for label, name in names.items()}


def labels_of(documents: list[Gold]) -> list[str]:
    return sorted({span.label for document in documents for span in document.spans})


def no_shared_label(gold: Collection[str], own: Collection[str]) -> BootieError:
    return BootieError(
        f"The gold's labels are {quoted(sorted(gold), 20)}, and the project's are "
        f"{quoted(sorted(own), 20)}.\n"
        f'Say which are the same, as in --rename "{min(gold)}={min(own)}".'
    )


def _plain(label: str) -> str:
    return " ".join(label.casefold().replace("_", " ").split())


def _check_edges(documents: list[Gold]) -> None:
    """Spans that cut words are rare in true gold, and common if offsets are counted another way."""
    cutting = []
    for text, spans, *_ in documents:
        edges = {edge for token in TOKEN.finditer(text) for edge in token.span()} if spans else ()
        cutting += [text[start:end] for start, end, _ in spans if not {start, end}.issubset(edges)]
    found = f"Words are cut by {count(len(cutting), 'gold span')}: {quoted(cutting, 3)}."
    if 2 * len(cutting) > sum(len(document.spans) for document in documents):
        raise BootieError(f"{found}\nCount characters from 0, and end each after its last one.")
    if cutting:
        logger.warning(f"{found} The tagger can neither learn nor find such spans.")
