import json
import re

import pytest
import spacy
from conftest import QUICK, record, write
from spacy.tokens import DocBin

MARKED = [
    "[Ada|people] met [Bo Lind|people] in [Oslo|places], on [Monday|dates].",
    "[Paris|people] left [Rome|places] for [Oslo|places].",
]
IOB2 = """\
Ada B-people|met O|Bo B-people|Lind I-people|in O|Oslo B-places|, O|on O|Monday B-dates|. O||\
Paris B-people|left O|Rome B-places|for O|Oslo B-places|. O|""".replace("|", "\n")


@pytest.fixture(autouse=True)
def project(small):
    small("Ada and Bo saw Oslo and Paris.", *QUICK, people=["Ada", "Bo"], places=["Oslo", "Paris"])
    write("gold.jsonl", "\n".join(map(record, MARKED)))


def test_scores_and_errors_are_those_worked_by_hand(bootie):
    result = bootie("evaluate", "gold.jsonl", "--json")

    found = json.loads(result.stdout)
    assert [list(row.values()) for row in (*found["labels"], found["overall"])] == [
        ["people", 0.5, 0.3333, 0.4, 3, 2, 1],
        ["places", 0.6667, 0.6667, 0.6667, 3, 3, 2],
        ["all", 0.6, 0.5, 0.5455, 6, 5, 3],
    ]
    assert [(row["text"], row["tagged"]) for row in found["misses"]] == [
        ("Bo Lind", "Bo (people)"),
        ("Paris", "Paris (places)"),
        ("Rome", ""),
    ]
    assert [row["text"] for row in found["false_alarms"]] == ["Bo", "Paris"]
    assert 'no such label: "dates"' in result.stderr


def docbin(missing=()):
    nlp, docs = spacy.blank("en"), []
    for given in map(json.loads, map(record, MARKED)):
        doc = nlp(given["text"])
        spans = [doc.char_span(*span.values()) for span in given["spans"]]
        known = [span for span in spans if span.text not in missing]
        doc.set_ents(known, missing=[span for span in spans if span not in known])
        docs.append(doc)
    return DocBin(docs=docs).to_bytes()


def triples():
    records = map(json.loads, map(record, MARKED))
    rows = ({"Text": r["text"], "label": [list(s.values()) for s in r["spans"]]} for r in records)
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("iob2.conll", IOB2),
        ("iob1.txt", IOB2.replace("B-", "I-")),
        ("bilou.tsv", IOB2.replace("B-pl", "U-pl").replace("I-", "L-").replace(" ", "\tNN\t")),
        ("windows.iob", f"\ufeff-DOCSTART- -X- O O\n\n# a note\n{IOB2}".replace("\n", "\r\n")),
        ("capitals.conll", IOB2.replace("people", "PEOPLE")),
        ("numbered.conll", re.sub(r"(?m)^(\S+) ", r"1\t\1\t", IOB2)),
        ("triples.jsonl", triples()),
        ("prodigy.jsonl", triples() + '\n{"text": "Ada", "spans": [], "answer": "reject"}'),
        ("gold.spacy", docbin()),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_every_form_of_the_gold_gives_the_same_report(bootie, name, content):
    assert (
        bootie("evaluate", write(name, content)).stdout == bootie("evaluate", "gold.jsonl").stdout
    )


def test_what_a_docbin_leaves_missing_is_no_false_alarm(bootie):
    found = json.loads(bootie("evaluate", write("a.spacy", docbin(["Paris"])), "--json").stdout)

    assert [row["text"] for row in found["false_alarms"]] == ["Bo"]


def test_other_names_for_the_labels_must_be_paired_up(bootie):
    write("other.conll", IOB2.replace("people", "PER").replace("places", "LOC"))

    assert "--rename" in bootie("evaluate", "other.conll", status=1).stderr
    assert (
        "gold's label first"
        in bootie("evaluate", "other.conll", "--rename", "people=PER", status=1).stderr
    )
    renamed = bootie("evaluate", "other.conll", "--rename", "PER=people", "--rename", "LOC=places")
    assert renamed.stdout == bootie("evaluate", "gold.jsonl").stdout


def test_a_label_counts_as_the_one_that_contains_it(bootie, small):
    write("labels.toml", '[places]\ncontains = ["cities"]\n')
    small("We saw Oslo.", *QUICK, "--force", cities=["Oslo", "Rome"])

    assert "places,1.0,1.0,1.0,3,3,3" in bootie("evaluate", "gold.jsonl", "--csv").stdout


def test_terms_are_judged_by_iteration_where_the_gold_has_them(bootie, small):
    names = ("Ada", "Bo", "Cy", "Di", "Ed")
    corpus = "\n".join(f"We hired {name} today. We paid {name} well." for name in names)
    small(corpus, *QUICK, "--force", people=names[:2])
    bootie("iterate")
    write("gold.jsonl", record("We saw [Cy|people] at [Di|places]."))

    assert json.loads(bootie("evaluate", "gold.jsonl", "--json").stdout)["iterations"] == [
        {"iteration": 1, "terms": 3, "judged": 2, "right": 1, "precision": 0.5}
    ]


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("a.jsonl", '{"text": "Ada"}', "no labelled spans in a.jsonl"),
        (
            "a.jsonl",
            '{"text": "Ada", "spans": [[0, 9, "people"]]}',
            "line 1: [0, 9, 'people'] does",
        ),
        ("a.jsonl", '\n{"text": "Ada", "spans": [{"start": 0}]}', "line 2: {'start': 0} is not"),
        ("a.jsonl", '{"text": "Ada", "label": "news"}', '"label" is not a list of spans'),
        ("a.conll", "Ada B-people\nwent home\n", 'a.conll, line 2: "went home"'),
        ("a.jsonl", '{"text": "Ada", "spans": [[0, 2, "people"]]}', 'cut by 1 gold span: "Ad"'),
        ("a.spacy", "words", "a.spacy is not a DocBin"),
    ],
)
def test_bad_gold_is_refused_with_its_place(bootie, name, content, fault):
    assert fault in bootie("evaluate", write(name, content), status=1).stderr
