"""Projects and pipelines that a release made. Each format has a folder in `formats/`."""

import gzip
import json
import tarfile

import pytest
import spacy
from conftest import ROOT, column, rows, write

from bootie import Project

FORMATS = ROOT / "tests/formats"
PROJECTS = sorted(FORMATS.glob("*/*.db.gz"))
DOCUMENTED = (
    *("terms", "patterns", "evidence", "evidence_sentences", "mentions", "pairs", "pair_evidence"),
    *("pair_mentions", "merged_terms", "merged_pairs", "attributes", "document_labels"),
    *("documents", "iterations", "gold", "decisions", "aliases", "verdicts", "value_decisions"),
)
each_project = pytest.mark.parametrize(
    "stored", PROJECTS, ids=lambda p: f"{p.parent.name}-{p.name}"
)


def contents():
    return {name: sorted(rows(f"select * from {name}"), key=repr) for name in DOCUMENTED}


def as_released(folder, name):
    """Return a text, and what the release's own `tag` made of it."""
    return json.loads((folder / "tagged.json").read_text(encoding="utf-8"))[name]


@each_project
def test_a_stored_project_opens_whole_and_carries_on(bootie, stored):
    write("patterns.db", gzip.decompress(stored.read_bytes()))
    before = contents()

    bootie("status")
    assert contents() == before
    bootie("add", "--corpus", write("more.txt", "The bank hired Ada Reed to end the strike."))
    bootie("rewind", 0)
    bootie("iterate")

    assert column("select iteration from iterations") == [1]
    assert contents()["gold"] == before["gold"]
    assert rows("pragma foreign_key_check") == []


@each_project
def test_a_stored_project_tags_as_it_did(stored):
    write("patterns.db", gzip.decompress(stored.read_bytes()))
    wanted = as_released(stored.parent, stored.name.removesuffix(".db.gz"))

    with Project() as project:
        found = next(project.tag(texts=[wanted["text"]]))._asdict()

    assert [list(span[:3]) for span in found.get("spans", [])] == wanted["spans"]
    assert found.get("label") == wanted["label"]
    assert found.get("attributes", {}) == wanted["attributes"]


@pytest.mark.parametrize("kind", ["trained", "untrained"])
@pytest.mark.parametrize(
    "stored", sorted(FORMATS.glob("*/pipelines.tar.gz")), ids=lambda p: p.parent.name
)
def test_an_exported_pipeline_tags_as_it_did(stored, kind):
    with tarfile.open(stored) as archive:
        archive.extractall()
    wanted = as_released(stored.parent, kind)

    doc = spacy.load(kind)(wanted["text"])

    assert [[e.start_char, e.end_char, e.label_] for e in doc.ents] == wanted["spans"]
