import json
from pathlib import Path

import numpy as np
import pytest
from conftest import NEWS, QUICK, ROOT, column, record, rows, spans_in, state, tagged, write

from bootie import Project
from bootie.tagging import trained
from bootie.tasks.terms import student, train
from bootie.text.sentences import plain_tokens

FRUIT = ("apples", "pears", "plums", "figs", "limes", "dates", "grapes", "melons")
SELLERS = ("Ada", "Bo", "Cyrus", "Dagny", "Emeka", "Farid", "Greta", "Hugo")
MARKET = "\n".join(f"So, {who} sold ripe {what} here." for who in SELLERS for what in FRUIT)


def test_training_finds_names_that_no_term_or_pattern_does(trained):
    wanted = {("Imogen Farthingale", "people"), ("Farthingale", "people")}

    assert not wanted & set(tagged(NEWS, untrained=True))
    assert wanted | {("Dunmarrow", "places")} <= set(tagged(NEWS))
    assert not {"Monday", "June"} & {words for words, _ in tagged(NEWS)}
    assert all(span.reason.startswith(("its ", "the ", "what ")) for span in spans_in(NEWS))


def test_tag_says_when_the_lexicon_has_moved_on(bootie, trained):
    write("new.txt", NEWS)
    assert bootie("tag", "new.txt").stderr == ""

    bootie("reject", "Dunmarrow")
    assert "older than the lexicon" in bootie("tag", "new.txt").stderr
    assert "Dunmarrow" not in dict(tagged(NEWS))
    assert "tagger outdated" in bootie("status").stdout

    bootie("undo")
    assert bootie("tag", "new.txt").stderr == ""


def test_the_users_word_outlasts_training(bootie, trained):
    bootie("reject", "Imogen Farthingale", "--label", "people")
    bootie("add", "Oswin Brackwater", "--label", "companies")
    before = state()

    bootie("train")

    assert ("Imogen Farthingale", "people") not in tagged(NEWS)
    assert ("Oswin Brackwater", "companies") in tagged(NEWS)
    assert state() == before


def test_training_again_gives_the_same_tagger(bootie, trained):
    before = spans_in(NEWS)

    bootie("train")

    assert spans_in(NEWS) == before
    assert len(rows("select * from tagger")) == 1


def test_an_offline_project_trains_from_seeds_alone_with_no_model(bootie, small):
    small(MARKET, *QUICK, people=["Ada", "Bo", "Cyrus"])

    output = bootie("train").stdout

    assert "people: 64 mentions" in output
    assert column("select settings from tagger") == ['{"language_model": "none"}']
    assert tagged("So, Ingrid sold ripe figs here.") == [("Ingrid", "people")]


def test_a_large_corpus_is_sampled(small, monkeypatch):
    monkeypatch.setattr(student, "MOST_TOKENS", 300)
    monkeypatch.setattr(student, "BLOCK_TOKENS", 20)
    small(MARKET, *QUICK, people=["Ada", "Bo", "Cyrus"])

    with Project() as project:
        summary = project.train()

    assert 270 < summary.tokens <= 300
    assert summary.mentions == {"people": summary.tokens // 8}
    assert tagged("So, Ingrid sold ripe figs here.") == [("Ingrid", "people")]


def test_gold_alone_is_enough(bootie, small):
    small(MARKET, *QUICK)
    write("gold.jsonl", "\n".join(record(f"So, Bo sold ripe [{f}|fruit] here.") for f in FRUIT[:3]))

    output = bootie("train", "--gold", "gold.jsonl").stdout

    assert "3 gold mentions" in output
    assert tagged("So, Hugo sold ripe quinces here.") == [("quinces", "fruit")]


def test_gold_moves_boundaries_and_leaves_alone_the_labels_that_it_never_uses(bootie, small):
    small(MARKET, *QUICK, people=["Ada", "Bo", "Cyrus"], fruit=["apples", "pears"])
    lines = (f"So, {who} sold [ripe {what}|FOOD] here." for who in SELLERS for what in FRUIT[2:])
    write("gold.jsonl", "\n".join(map(record, lines)))

    assert "--rename" in bootie("train", "--gold", "gold.jsonl", status=1).stderr
    bootie("train", "--gold", "gold.jsonl", "--rename", "FOOD=fruit")

    assert tagged("So, Ingrid sold ripe quinces here.") == [
        ("Ingrid", "people"),
        ("ripe quinces", "fruit"),
    ]


def test_a_missing_default_model_is_announced_but_a_named_one_is_an_error(
    bootie, trained, monkeypatch
):
    Path("empty").mkdir()
    monkeypatch.setattr(train, "DEFAULT_LANGUAGE_MODEL", "empty")

    assert "cannot be loaded" in bootie("train", "--language-model", "empty", status=1).stderr
    assert "less accurate" in bootie("train").stderr
    assert ("Imogen Farthingale", "people") in tagged(NEWS)


def test_a_project_with_no_seeds_has_nothing_to_train_on(bootie, small):
    small(MARKET, *QUICK)

    assert "no seeds" in bootie("train", status=1).stderr


def test_a_document_speaks_for_its_own_words_only():
    tokens = plain_tokens(enumerate(["Lind met Lind", "Lind", "heart failure (HF) or HF", "HF"]))
    probabilities = np.tile([1.0, 0.0], (len(tokens), 1))
    probabilities[[0, 5]] = [0, 1]

    by_others = trained.from_other_mentions(tokens, probabilities) @ [-1, 1]
    by_long_form = trained.from_long_forms(tokens, probabilities) @ [-1, 1]

    assert by_others[2:4] == pytest.approx([np.log(1.35 / 0.35), 0])
    assert by_long_form[-2:] == pytest.approx([np.log(1.05 / 0.05), 0])


def test_a_few_gold_sentences_do_not_unsettle_the_rest(bootie, trained):
    bootie("export", "docbin", "-o", "before.spacy")

    bootie("train", "--gold", ROOT / "samples/gold.jsonl")

    assert json.loads(bootie("evaluate", "before.spacy", "--json").stdout)["overall"]["f1"] > 0.97


def test_gold_is_not_forgotten_in_silence(bootie, small):
    small(MARKET, *QUICK, people=["Ada"])
    bootie("train", "--gold", write("gold.jsonl", record("So, [Bo|people] sold figs.")))
    bootie("add", "Cyrus")

    assert "the same --gold" in bootie("tag", "corpora").stderr
    assert "this one has not" in bootie("train").stderr


@pytest.mark.parametrize(
    "text",
    [
        "Ingrid Solvangen Quits Orvane Turbines After Thornmouth Strike",
        "Ingrid Solvangen\tThornmouth\tOrvane Turbines",
    ],
)
def test_seeds_are_not_swallowed_by_a_run_of_capitals(trained, text):
    wanted = {"Ingrid Solvangen": "people", "Orvane Turbines": "companies", "Thornmouth": "places"}

    assert wanted.items() <= set(tagged(text))
