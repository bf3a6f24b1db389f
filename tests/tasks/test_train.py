import json
from pathlib import Path

import numpy as np
import pytest
from conftest import NEWS, QUICK, ROOT, column, record, rows, spans_in, state, tagged, write

from bootie import Project
from bootie.models import encoder
from bootie.tagging import trained
from bootie.tasks.terms import scored, train
from bootie.tasks.terms.annotation import Annotation
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans

FRUIT = ("apples", "pears", "plums", "figs", "limes", "dates", "grapes", "melons")
SELLERS = ("Ada", "Bo", "Cyrus", "Dagny", "Emeka", "Farid", "Greta", "Hugo")
MARKET = "\n".join(f"So, {who} sold ripe {what} here." for who in SELLERS for what in FRUIT)


def test_training_finds_names_that_no_term_or_pattern_does(trained):
    text = "Nobody doubted that Imogen Farthingale would visit Dunmarrow before Monday."

    assert tagged(text, untrained=True) == [("Dunmarrow", "places")]
    assert tagged(text) == [("Imogen Farthingale", "people"), ("Dunmarrow", "places")]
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
    monkeypatch.setattr(scored, "UNREAD_TOKENS", 300)
    small(MARKET, *QUICK, people=["Ada", "Bo", "Cyrus"])

    with Project() as project:
        summary = project.train()

    assert 250 < summary.tokens < 400  # Of 512. The seeds' own sentences are added.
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
    assert "less accurate" in bootie("train", "--fast").stderr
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


def test_gold_is_kept_until_it_is_replaced_or_forgotten(bootie, small):
    small(MARKET, *QUICK, people=["Ada"])
    one, two = record("So, [Bo|people] sold figs."), record("[Bo|people] met [Hugo|people].")
    bootie("train", "--gold", write("gold.jsonl", one))
    Path("gold.jsonl").unlink()

    assert "and 1 gold mention" in bootie("train").stdout
    bootie("train", "--gold", write("other.jsonl", two))
    assert "and 2 gold mentions" in bootie("train").stdout
    assert "gold" not in bootie("train", "--forget-gold").stdout + bootie("train").stdout


def test_purging_a_document_purges_it_from_the_kept_gold(bootie, small):
    write("corpora/b.txt", "Xyzzy sold figs.")
    small(MARKET, *QUICK, people=["Ada"])
    lines = record("[Xyzzy|people] sold figs."), record("[Bo|people] left.")
    bootie("train", "--gold", write("gold.jsonl", "\n".join(lines)))

    bootie("remove", "--corpus", "corpora/b.txt", "--purge")

    assert b"Xyzzy" not in Path("patterns.db").read_bytes()
    assert "and 1 gold mention" in bootie("train").stdout


def test_the_fast_tagger_runs_no_encoder(bootie, trained, monkeypatch):
    assert "Trained the fast tagger" in bootie("train", "--fast").stdout
    monkeypatch.delattr(encoder, "Encoder")
    monkeypatch.delattr(encoder, "load_encoder")

    assert {("Imogen Farthingale", "people"), ("Dunmarrow", "places")} <= set(tagged(NEWS))


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_text_in_another_case_is_tagged(trained, case):
    text = "Imogen Farthingale has left Orvane Turbines for a job in Thornmouth."

    assert len(tagged(text)) == 3
    assert tagged(case(text)) == [(case(words), label) for words, label in tagged(text)]


def test_a_sentence_longer_than_the_encoder_can_take_is_tagged_whole(trained):
    text = "the firm has hired Imogen Farthingale to run the yard, and " * 60

    assert tagged(text).count(("Imogen Farthingale", "people")) == 60


def test_a_least_score_leaves_out_the_rest(bootie, trained):
    spans = spans_in(NEWS)
    least = sorted(span.score for span in spans)[1]

    printed = json.loads(bootie("tag", write("new.txt", NEWS), "--min-score", least).stdout)

    assert printed["spans"] == [span._asdict() for span in spans if span.score >= least]
    assert 0 < len(printed["spans"]) < len(spans)


def test_one_name_is_a_team_here_and_a_city_there(bootie, small):
    teams = ["Boston", "Detroit", "Seattle", "Denver", "Houston", "Toronto", "Chicago"]
    cities = ["Lisbon", "Oslo", "Vienna", "Madrid", "Prague", "Cairo", "Lima", "Chicago"]
    lines = [f"{a} beat {b} 3-1 in the final." for a in teams for b in teams[:4] if a != b]
    verbs = ("She lives in", "We flew to", "He was born in", "It rained all week in")
    lines += [f"{verb} {city}." for verb in verbs for city in cities]
    small("\n\n".join(lines), teams=teams[:4], cities=cities[:4])
    match, move = "Chicago beat Houston 2-0 in the final.", "They moved to Chicago."

    bootie("train")

    assert ("Chicago", "teams") in tagged(match)
    assert ("Chicago", "cities") in tagged(move)

    bootie("add", "Chicago", "--label", "cities")
    marked = [f"[Chicago|teams] beat [{team}|teams] 4-2 in the final." for team in teams[:4]]
    marked += [f"{verb} [Chicago|cities] too." for verb in verbs]
    bootie("train", "--gold", write("gold.jsonl", "\n".join(map(record, marked))))

    assert ("Chicago", "teams") in tagged(match)
    sql = "select distinct label, sentence like '%beat%' from mentions where term = 'Chicago'"
    assert sorted(rows(sql)) == [("cities", 0), ("teams", 1)]


def test_many_labels_are_shared_between_several_crfs(bootie, small):
    kinds = {
        f"kind{n}": [f"{'abcdefg'[n % 7] * 2}{'klmno'[n % 5] * 2}{k}" for k in "xyz"]
        for n in range(35)
    }
    marked = [f"The {kind} is [{word}|{kind}] now." for kind, own in kinds.items() for word in own]
    small(MARKET, *QUICK)

    bootie(
        "train",
        "--gold",
        write("gold.jsonl", "\n".join(map(record, marked))),
        "--entropy-weight",
        0,
    )

    assert json.loads(bootie("evaluate", "gold.jsonl", "--json").stdout)["overall"]["f1"] == 1


def test_a_mention_of_another_groups_label_is_outside():
    mentions, fits = Spans(np.array([0, 1]), np.array([1, 2])), np.array([[1, 0.5], [0, 1]])
    annotation = Annotation(mentions, fits, is_unknown=np.array([False, False, True, False]))

    # The tags are outside, and then inner, first, last and only.
    assert annotation.evidence(range(1)).tolist() == [
        *([0.25, 0, 0, 0, 1], [1, 0, 0, 0, 0], [1, 1, 1, 1, 1], [1, 0, 0, 0, 0])
    ]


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


def test_a_seeds_capital_counts_in_training(bootie, small):
    months = ("March", "April", "May", "June", "July")
    lines = [f"{who} sails in {month}." for who in SELLERS for month in months]
    small("\n".join(lines + [f"{who} may sail." for who in SELLERS]), months=months[:3])

    bootie("train")

    assert tagged("Bo may sail in May.") == [("May", "months")]
