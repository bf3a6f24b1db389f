"""Reading gold files, in the project's own labels."""

from collections.abc import Collection, Mapping
from typing import Any

from bootie.actions.inputs import as_paths
from bootie.corpus.documents import Reading
from bootie.corpus.files import find_files
from bootie.corpus.gold import FORMATS, Gold, read_gold
from bootie.errors import BootieError, quoted


def gold_documents(
    given: Any, reading: Reading, labels: Collection[str], rename: Mapping[str, str]
) -> list[Gold]:
    """A gold label is the project's if it differs only in case, or is renamed to it."""
    paths = as_paths(given)
    files = find_files(paths, FORMATS, "bootie").files
    documents = [document for path in files for document in read_gold(path, reading)]
    found = labels_of(documents)
    if not found:
        raise BootieError(
            f"There are no labelled spans in {', '.join(map(str, paths))}.\n"
            'Give JSON Lines with "text" and "spans", a CoNLL file or a DocBin.'
        )
    renamed = {old.casefold(): new for old, new in rename.items()}
    if unknown := [old for old in rename if old.casefold() not in map(str.casefold, found)]:
        raise BootieError(
            f"The gold has no label {quoted(unknown)}; it has {quoted(found, 20)}.\n"
            "Put the gold's label first, as in --rename PER=people."
        )
    names = {label: renamed.get(label.casefold(), label) for label in found}
    spelling = {label.casefold(): label for label in (*names.values(), *labels)}
    own = {label: spelling[name.casefold()] for label, name in names.items()}
    return [
        document._replace(spans=[span._replace(label=own[span.label]) for span in document.spans])
        for document in documents
    ]


def labels_of(documents: list[Gold]) -> list[str]:
    return sorted({span.label for document in documents for span in document.spans})


def no_shared_label(gold: Collection[str], own: Collection[str]) -> BootieError:
    return BootieError(
        f"The gold's labels are {quoted(sorted(gold), 20)}, and the project's are "
        f"{quoted(sorted(own), 20)}.\n"
        f'Say which are the same, as in --rename "{min(gold)}={min(own)}".'
    )
