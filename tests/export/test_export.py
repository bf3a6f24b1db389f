import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from conftest import NEWS, QUICK, column, rows, spans_in, state, write
from spacy.cli.package import get_meta
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.converters import conll_ner_to_docs


def entities(doc):
    return [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]


def read_docbin(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def test_the_entity_ruler_treats_case_and_spacing_as_the_seeds_do(bootie, small):
    seeds = ["acme inc.", "WHO", "New York", "O'Neill", "C++", "[X] said"]
    small("The WHO met Acme Inc. in New York.", *QUICK, things=seeds)
    result = bootie("export", "spacy-patterns", "-o", "rules.jsonl")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk("rules.jsonl")

    doc = nlp("ACME INC. and Acme Inc. ask who runs the WHO in new\nyork, O’Neill or C++ fans.")

    assert [entity.text for entity in doc.ents] == [
        *("ACME INC.", "Acme Inc.", "WHO", "new\nyork", "O’Neill", "C++")
    ]
    assert entities(doc) == [span[:3] for span in spans_in(doc.text)]
    assert "Left out 1 pattern" in result.stderr


def test_the_entity_ruler_finds_a_term_that_spacy_joins_to_what_follows(bootie, small):
    text = "Take vitamin D. Ask AT&T. Both aspirin[1] and vitamin D[2,3] beat aspirins."
    small(text, *QUICK, things=["vitamin D", "AT&T", "aspirin"])
    bootie("export", "spacy-patterns", "-o", "rules.jsonl")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk("rules.jsonl")

    doc, spans = nlp(text), spans_in(text)

    assert len(spans) == 4
    assert [entity.text for entity in doc.ents] == [
        doc.char_span(*span[:3], alignment_mode="expand").text for span in spans
    ]


@pytest.mark.parametrize("kind", ["accurate", "fast", "untrained"])
def test_the_pipeline_gives_what_tag_does_with_only_spacy_imported(bootie, trained, kind):
    options = ["--untrained"] * (kind == "untrained")
    if kind == "fast":
        bootie("train", "--fast")
    texts = [
        NEWS,
        "",
        "See Dunmarrow’s#Thornmouth+Dunmarrow page.",
        *column("select text from documents limit 3"),
    ]
    write("new.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    records = map(json.loads, bootie("tag", "new.jsonl", *options).stdout.splitlines())
    bootie("export", "spacy-model", "-o", "tagger", *options)
    Path("patterns.db").unlink()
    script = """
import json, spacy
nlp = spacy.load("tagger")
docs = [nlp(json.loads(line)["text"]) for line in open("new.jsonl")]
print(json.dumps([[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]))
"""
    # No model can be found in an empty cache, or fetched.
    offline = {"HF_HOME": "empty", "HF_HUB_OFFLINE": "1"}

    output = subprocess.check_output([sys.executable, "-c", script], env=offline)

    expected = [[[s["start"], s["end"], s["label"]] for s in r["spans"]] for r in records]
    assert json.loads(output) == expected
    assert len(expected[2]) >= 2


def test_the_component_sits_beside_a_stock_recogniser_and_is_saved_with_it(bootie, trained):
    bootie("export", "spacy-model", "-o", "tagger")
    nlp = spacy.load("en_core_web_sm")
    stock = entities(nlp(NEWS))
    nlp.add_pipe("bootie", source=spacy.load("tagger"))
    nlp.to_disk("both")

    (doc,) = spacy.load("both").pipe([NEWS])

    assert entities(doc) == stock
    assert [span.text for span in doc.spans["bootie"]] == [span.text for span in spans_in(NEWS)]
    assert doc.spans["bootie"].attrs["scores"] == [span.score for span in spans_in(NEWS)]


def test_the_component_adds_to_a_rulers_entities(bootie, trained):
    bootie("export", "spacy-model", "-o", "tagger")
    nlp = spacy.load("tagger")
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "day", "pattern": "Monday"}])

    assert [entity.text for entity in nlp(NEWS).ents] == [
        "Monday",
        *(s.text for s in spans_in(NEWS)),
    ]


def test_the_pipeline_holds_no_corpus_text(bootie, small):
    small("We saw Oslo. The password is xyzzyplugh. We saw Rome.", *QUICK, places=["Oslo"])
    bootie("train")
    bootie("export", "spacy-model", "-o", "tagger")

    with np.load("tagger/bootie/tagger.npz", allow_pickle=False) as arrays:
        held = b"".join(values.tobytes() for values in arrays.values())
    held += b"".join(path.read_bytes() for path in Path("tagger").rglob("*") if path.is_file())
    assert b"Oslo" in held
    assert b"xyzzy" not in held


def test_training_data_marks_a_doubtful_name_as_missing_and_not_outside(bootie, small):
    small("We saw Oslo today.\nWe saw Port Ellery today.", big_cities=["Oslo"])

    bootie("export", "docbin", "-o", "train.spacy")
    result = bootie("export", "conll", "-o", "train.conll")

    (doc,) = read_docbin("train.spacy")
    tags = {token.text: token.ent_iob_ for token in doc}
    assert (tags["saw"], tags["Oslo"], tags["Port"], tags["Ellery"]) == ("O", "B", "", "")
    assert Path("train.conll").read_text().split("\n")[2:6] == [
        *("We O", "saw O", "Oslo B-big_cities", "today O")
    ]
    assert "Ellery" not in Path("train.conll").read_text()
    assert "Left out 1 sentence" in result.stderr


def test_spacy_can_train_on_the_split_docbin(bootie, trained):
    bootie("export", "docbin", "-o", "train.spacy", "--dev", "dev.spacy", "--dev-share", 0.25)
    train, dev = read_docbin("train.spacy"), read_docbin("dev.spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in train]
    nlp.initialize(lambda: examples)

    loss = nlp.update(examples)["ner"]

    assert (len(train), len(dev)) == (18, 6)
    assert {(d.user_data["id"], d.text) for d in train + dev} == set(
        rows("select id, text from documents")
    )
    assert nlp.get_pipe("ner").labels == ("companies", "people", "places")
    assert loss > 0


def test_spacy_reads_the_conll(bootie, trained):
    bootie("export", "conll", "-o", "all.conll")

    docs = list(conll_ner_to_docs(Path("all.conll").read_text(encoding="utf-8"), no_print=True))

    assert len(docs) == 24
    assert ("Dunmarrow", "places") in {(e.text, e.label_) for doc in docs for e in doc.ents}


def test_a_lexicon_has_the_held_terms_and_no_formula(bootie, small):
    small("We saw Oslo and =SUM(A1).", *QUICK, places=["Oslo", "=SUM(A1)", "!Monday"])

    bootie("export", "csv", "-o", "out/terms.csv")
    bootie("export", "jsonl", "-o", "out/terms.jsonl")

    table = csv.DictReader(Path("out/terms.csv").read_text().splitlines())
    records = map(json.loads, Path("out/terms.jsonl").read_text().splitlines())
    assert [(row["term"], row["mentions"]) for row in table] == [("'=SUM(A1)", "1"), ("Oslo", "1")]
    assert [record["term"] for record in records] == ["=SUM(A1)", "Oslo"]


@pytest.mark.parametrize(
    ("form", "path"), [("seeds", "again"), ("csv", "a.csv"), ("spacy-patterns", "a.jsonl")]
)
def test_an_export_seeds_another_project(bootie, small, form, path):
    write("labels.toml", '[places]\ncontains = ["cities"]\n')
    small("We saw New York.", *QUICK, cities=["New York", "saw [X]", "!Monday"])

    bootie("export", form, "-o", path)
    bootie("init", "--seeds", path, "--db", "again.db", *QUICK)

    assert rows(
        "select lower(term), mentions from terms where label = 'cities' and status = 'seed'",
        db="again.db",
    ) == [("new york", 1)]
    assert form != "seeds" or state("again.db") == state()


def test_a_pipeline_asks_for_no_package_called_bootie(bootie, small, monkeypatch):
    small("We saw Oslo.", *QUICK, places=["Oslo"])
    # As in a plain install. An editable one does not say which modules it has.
    monkeypatch.setattr(spacy.util, "packages_distributions", lambda: {"bootie": ["bootie"]})

    bootie("export", "spacy-model", "-o", "tagger")

    packaged = get_meta("tagger", json.loads(Path("tagger/meta.json").read_text()))
    assert [name for name in packaged["requirements"] if "bootie" in name] == []


def test_an_export_replaces_nothing_precious(bootie, small):
    small("We saw Oslo.", *QUICK, places=["Oslo"])
    write("old.spacy", "earlier")
    before = state()

    for form, path in (("csv", "patterns.db"), ("spacy-model", "corpora"), ("seeds", "corpora")):
        assert "may replace" in bootie("export", form, "-o", path, status=1).stderr
    failed = bootie("export", "docbin", "-o", "old.spacy", "--dev", "dev.spacy", status=1)
    for _ in range(2):
        bootie("export", "spacy-model", "-o", "tagger")

    write("tagger/bootie/notes.txt", "mine")
    assert "may replace" in bootie("export", "spacy-model", "-o", "tagger", status=1).stderr
    assert "its own file" in bootie("export", "conll", "-o", "z", "--dev", "z/a", status=1).stderr
    assert "only one document" in failed.stderr
    assert Path("old.spacy").read_text() == "earlier"
    assert state() == before
    assert list(Path("corpora").iterdir()) == [Path("corpora/a.txt")]
    assert not list(Path().glob(".bootie-*"))
