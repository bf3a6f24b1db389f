import json
from pathlib import Path

import pytest
from conftest import NEWS, QUICK, spans_in, state, tagged, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bootie import Project


def test_each_document_gets_a_record_with_offsets_into_its_own_text(bootie, small):
    small("New York is large.", *QUICK, places=["New York"])
    text = "\U0001f5fd In New\u00a0 York\x1b."
    write("new.jsonl", f'{json.dumps({"id": 7, "text": text})}\n{{"text": ""}}\n')
    before = state()

    output = bootie("tag", "new.jsonl").stdout

    span = {"start": 5, "end": 14, "label": "places", "text": "New\u00a0 York", "score": 1.0}
    assert list(map(json.loads, output.splitlines())) == [
        {"id": "7", "text": text, "spans": [span | {"reason": 'the term "New York"'}]},
        {"id": "new.jsonl:2", "text": "", "spans": []},
    ]
    assert output.isascii()
    assert state() == before


def test_a_pattern_finds_a_name_that_the_corpus_never_had(small):
    small("Ada Lovelace was hired.", people=["[X] was hired"])

    (span,) = spans_in("On Monday, Grace Hopper was hired as an analyst.")

    assert (span.text, span.reason) == ("Grace Hopper", 'the pattern "[X] was hired"')


def test_one_string_gets_the_label_that_each_mention_calls_for(small):
    small("We flew to Jordan. Ada Byron was hired.", places=["Jordan"], people=["[X] was hired"])

    assert tagged("We drove across Jordan. Later, Jordan was hired.") == [
        ("Jordan", "places"),
        ("Jordan", "people"),
    ]


def test_case_matters_only_where_it_makes_another_word(small):
    corpus = "We use React daily. The WHO says that aspirin helps. Ibuprofen helps too."
    small(corpus, tools=["React"], bodies=["WHO"], drugs=["Aspirin", "Ibuprofen", "Codeine"])

    found = tagged(
        "See how users react to React/Redux. Who knows who leads the WHO? "
        "Take ASPIRIN, ibuprofen or codeine."
    )

    assert [text for text, _ in found] == ["React", "WHO", "ASPIRIN", "ibuprofen", "codeine"]


def test_the_longer_term_and_the_narrower_label_win(small):
    write("labels.toml", '[places]\ncontains = ["cities"]\n')
    small("We saw New York.", *QUICK, cities=["New York"], banks=["Bank of New York"])

    assert tagged("The Bank of New York is in New York.") == [
        ("Bank of New York", "banks"),
        ("New York", "cities"),
    ]


def test_a_rejected_term_is_not_tagged_even_by_a_seed_pattern(small):
    small("Ada Lovelace was hired.", people=["[X] was hired", "!Acme Security"])

    assert tagged("Then Acme Security was hired. Bo Lind was hired.") == [("Bo Lind", "people")]


@pytest.mark.parametrize("untrained", [False, True])
def test_a_document_is_tagged_the_same_in_any_company(trained, untrained):
    texts = [path.read_text(encoding="utf-8") for path in sorted(Path("corpora").iterdir())[:6]]
    texts += [NEWS, NEWS.lower(), "Farthingale came."]

    with Project() as project:
        together = [each.spans for each in project.tag(texts=texts, untrained=untrained)]
        alone = [next(project.tag(texts=text, untrained=untrained)).spans for text in texts]

    assert together == alone
    assert sum(map(len, together)) > 50


def test_workers_keep_the_order_and_the_result(bootie, small):
    small("New York is large.", *QUICK, places=["New York", "to [X]"])
    rows = (f"{number},We went from New York to Port Ellery{' .' * 100}" for number in range(700))
    write("many.csv", "\n".join(["id,text", *rows]))

    output = bootie("tag", "many.csv", "--workers", 2).stdout

    assert output == bootie("tag", "many.csv", "--workers", 1).stdout
    assert [json.loads(line)["id"] for line in output.splitlines()] == list(map(str, range(700)))


def test_tagging_starts_before_the_input_ends(trained):
    def endless():
        while True:
            yield NEWS + " " * 5000

    with Project() as project:
        assert next(project.tag(texts=endless())).spans


WORDS = [
    "Dunmarrow",
    "Ada",
    "said",
    ".",
    "(",
    "AB",
    ")",
    " ",
    "\n",
    "\n\n",
    "’s",
    "é",
    "中",
    "\x07",
]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(WORDS)).map("".join), max_size=3), st.booleans())
def test_spans_are_in_order_apart_and_true_to_the_text(trained, texts, untrained):
    with Project() as project:
        documents = list(project.tag(texts=texts, untrained=untrained))

    assert [document.text for document in documents] == texts
    for _, text, spans in documents:
        edges = [edge for span in spans for edge in span[:2]]
        assert edges == sorted(edges)
        assert all(text[s.start : s.end] == s.text and 0 <= s.score <= 1 for s in spans)


def test_faults_name_their_cause(bootie, small):
    small("Some text.", *QUICK)
    write("photos/a.png", "")
    assert "no seeds" in bootie("tag", "corpora", status=1).stderr

    bootie("add", "text", "--label", "things")
    assert "gone.txt does not exist" in bootie("tag", "gone.txt", status=1).stderr
    assert "no text in photos" in bootie("tag", "photos", status=1).stderr
    assert "bad.jsonl, line 1" in bootie("tag", write("bad.jsonl", "{"), status=1).stderr
