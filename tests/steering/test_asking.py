"""The queue, the audit, variants, and what follows from a decision. The text is model-written."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import QUICK, ROOT, column, rows, state, write

from bootie import Project
from bootie.cli import main

CHAIN = (
    "We hired Ada Lovel today. We hired Bo Marsh today. Dear Cy Dunn, hello. Dear Ada Lovel, hello."
    " We hired Di Farr today. Ask for Di Farr tonight. Ask for Ed Gray tonight."
)
NAMES = [
    *("Ada Lovelace", "Lovelace", "Grace Hopper", "Edward Hopper", "Hopper", "tumour", "tumor"),
    *("seizure", "seizures", "acute renal failure", "ARF", "United Nations", "U.N.", "C", "C++"),
]
NAMED = "; ".join(NAMES).replace("failure; ARF", "failure (ARF)") + "; tumour; Ada Lovelace."


@pytest.fixture(scope="module")
def grown_sample(parsed_sample, tmp_path_factory):
    folder = shutil.copytree(parsed_sample, tmp_path_factory.mktemp("grown") / "sample")
    with Project(folder / "patterns.db") as project:
        project.iterate(3)
    return folder


@pytest.fixture
def project(grown_sample):
    shutil.copytree(grown_sample, ".", dirs_exist_ok=True)
    with Project() as opened:
        yield opened


@pytest.fixture
def topics():
    seeds = ROOT / "samples/topics"
    options = {"task": "topics", "encoder": "none"}
    with Project.init(seeds=seeds, corpus=ROOT / "corpora", **options) as opened:
        opened.iterate(1)
        yield opened


def answering(answers, *arguments):
    result = CliRunner().invoke(main, arguments, input="\n".join(answers) + "\n")
    assert result.exit_code == 0, result.output
    return result


def status_of(term):
    return column("select status from terms where term = ?", term)


def test_a_rejection_withdraws_what_rested_on_it_alone_until_it_is_undone(small, bootie):
    small(CHAIN, *QUICK, people=["Ada Lovel"])
    bootie("iterate", "-n", 3, "--method", "basilisk")
    before = state()
    assert status_of("Ed Gray") == ["promoted"]

    said = bootie("reject", "Di Farr").stdout

    assert 'withdrew "Ed Gray"' in said
    assert (status_of("Ed Gray"), status_of("Bo Marsh")) == (["withdrawn"], ["promoted"])
    assert 'rested only on "Di Farr"' in bootie("why", "Ed Gray").stdout
    bootie("undo")
    assert state() == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("no.txt", "\ufeff# doubtful\r\nBo Marsh\r\n\r\nDear [X]\r\n"),
        ("no.csv", "Doubtful;\nTerm;Label\nBo Marsh;People\nDear [X];\n"),
        ("no.jsonl", '{"term": "Bo Marsh"}\n{"pattern": "Dear [X]", "label": "people"}'),
    ],
)
def test_a_file_of_decisions_is_one_decision(small, bootie, name, content):
    small(CHAIN, *QUICK, people=["Ada Lovel"])

    bootie("reject", "--file", write(name, content))

    rejected = "select text from standing where status = 'rejected' order by 1"
    assert column(rejected) == ["Bo Marsh", "dear [X]"]
    bootie("undo")
    assert column(rejected) == []


def test_a_fault_in_a_file_of_decisions_is_placed_and_nothing_is_decided(small, bootie):
    small(CHAIN, *QUICK, people=["Ada Lovel"])
    write("yes.csv", "term,label\nBo Marsh,people\nCy Dunn,poeple")

    assert "yes.csv, line 3" in bootie("accept", "--file", "yes.csv", status=1).stderr
    assert status_of("Bo Marsh") == []


def test_the_queue_moves_on_as_it_is_answered_and_changes_nothing(project, bootie):
    before = state()
    first, second = project.queue(2)
    assert first.text in "".join(mention.sentence for mention in first.examples)
    assert first.text in bootie("queue").stdout
    assert state() == before

    project.reject(first.text, label=first.label, settle=False)
    assert project.queue(1) == [second]
    project.undo(settle=False)
    assert project.queue(1) == [first]


def test_deferred_decisions_come_to_the_same(project):
    shutil.copy("patterns.db", "other.db")
    with Project("other.db") as other:
        other.accept("Thornmouth", settle=False)
        other.settle()

    project.accept("Thornmouth")

    assert state() == state("other.db")


def test_an_audit_gives_the_wilson_interval_and_acts_on_its_verdicts(project):
    asked = [question.text for question in project.audit_sample(11)]

    result = answering("yynysyyynyy", "audit", "-n", "10", "--json")

    (row,) = json.loads(result.stdout[result.stdout.index("[\n") :])
    assert [row[name] for name in ("judged", "right", "low", "high")] == [10, 8, 0.49, 0.943]
    assert [status_of(text) for text in asked[1:3]] == [["accepted"], ["rejected"]]
    assert project.audit_sample(10) == []
    project.undo()
    assert [question.text for question in project.audit_sample(10)] == asked[-1:]


def test_variants_are_suggested_and_confirmed(small, bootie):
    small(NAMED, *QUICK, things=NAMES)

    suggested = json.loads(bootie("variants", "--json").stdout)

    assert [(row["text"], row["canonical"], row["reason"]) for row in suggested] == [
        ("Lovelace", "Ada Lovelace", "short name"),
        ("U.N.", "United Nations", "abbreviation"),
        ("ARF", "acute renal failure", "abbreviation"),
        ("seizures", "seizure", "plural"),
        ("tumor", "tumour", "spelling"),
    ]
    answering("ynsq", "variants", "--confirm")
    left = json.loads(bootie("variants", "--json").stdout)
    assert [row["text"] for row in left] == ["ARF", "seizures", "tumor"]
    assert rows("select mentions from merged_terms where term = 'Ada Lovelace'") == [(3,)]


def test_mergers_chain_and_can_be_taken_back(small, bootie):
    small(NAMED, *QUICK, things=NAMES)
    names = "select canonical from terms where term in ('tumor', 'tumour') order by term"

    bootie("merge", "tumour", "tumor")
    bootie("merge", "D009369", "tumour")
    assert column(names) == ["D009369", "D009369"]
    bootie("undo")
    assert column(names) == ["tumour", "tumour"]
    bootie("separate", "tumor", "tumour")
    assert column(names) == ["tumor", "tumour"]
    assert "No label holds" in bootie("merge", "tumour", "tumer", status=1).stderr


def test_a_seed_table_brings_ids_that_merge_pairs_and_reach_spacy(bootie):
    write("corpora/a.txt", "Ada Roe left Big Blue. Ada Roe left IBM.")
    write("s/firms.csv", "id,term,label\nQ37156,IBM,firms\nQ37156,Big Blue,firms")
    write("s/left.txt", "Ada Roe\tIBM\nAda Roe\tBig Blue")
    bootie("init", "--seeds", "s", *QUICK)

    bootie("export", "spacy-patterns", "-o", "rules.jsonl")

    assert {json.loads(line)["id"] for line in Path("rules.jsonl").read_text().splitlines()} == {
        "Q37156"
    }
    (pair,) = json.loads(bootie("pairs", "--merged", "--json").stdout)
    assert (pair["head"], pair["tail"], pair["mentions"]) == ("Ada Roe", "Q37156", 2)
    assert "1 pair of 2 terms" in bootie("export", "graphml", "-o", "g.graphml").stdout


def test_a_rejected_document_never_has_that_label_again(topics):
    (question,) = topics.queue(1, kind="document")
    labels = "select label from document_labels where document = ?"

    topics.reject(question.text)

    assert column(labels, question.text) == []
    topics.iterate(2)
    assert column(labels, question.text) not in ([], [question.label])
    assert topics.why(question.text).chains


def test_topics_are_asked_about_by_word_and_audited_by_document(topics):
    word = topics.queue(1, kind="term")[0]
    assert word.examples[0].parts[1].lower() == word.text

    for question in topics.audit_sample(2, "finance"):
        topics.judge(question.text, "finance", True)

    assert [topics.audit("finance")[0][name] for name in ("judged", "precision")] == [2, 1]


def test_separating_gives_each_term_its_own_id_back(bootie):
    write("corpora/a.txt", "Acme met Bolt.")
    bootie("init", "--seeds", write("f.csv", "id,term,label\nQ1,Acme,firms\nQ2,Bolt,firms"), *QUICK)

    assert 'no longer goes by "Q2"' in bootie("merge", "Acme", "Bolt").stderr
    bootie("separate", "Acme", "Bolt")

    assert column("select canonical from terms order by term") == ["Q1", "Q2"]


def test_a_rejection_counts_against_terms_like_it(project):
    def score():
        return float(
            re.search(r"scores it ([\d.]+\d)", project.why("Lucian Pimbrook").why_not[1])[1]
        )

    project.rewind(0)
    before = score()
    project.reject("Hester Pimbrook")

    assert score() < before - 0.02


def test_the_queue_as_csv_is_a_file_of_decisions(sample, bootie):
    bootie("iterate", "-n", 2)
    asked = json.loads(bootie("queue", "--limit", 4, "--json").stdout)

    bootie("reject", "--file", write("no.csv", bootie("queue", "--limit", 4, "--csv").stdout))

    rejected = "select text from standing where status = 'rejected'"
    assert sorted(column(rejected)) == sorted(question["text"] for question in asked)
