"""Terms that are no noun phrase, and regex seeds. The text is model-written."""

import json
import random
from pathlib import Path

import pytest
import spacy
from conftest import QUICK, column, mentioned, rows, tagged

FRAMES = (
    "The vendor fixed {} in its update of 12 March.",
    "Attackers have used {} against 40 servers in Oslo.",
    "A scan found {} on two hosts, and ticket REF-771 was opened.",
    "Our team rates {} as serious.",
    "Nobody at Brill Systems had heard of {} before version 2.4 came out.",
)
CHANCE = random.Random(0)
IDS = [f"CVE-{CHANCE.randint(2015, 2024)}-{CHANCE.randint(1000, 49999)}" for _ in range(40)]
KINDS = {
    "ids": IDS,
    "amounts": [f"${CHANCE.randint(2, 90)}.{CHANCE.randint(1, 9)} million" for _ in range(40)],
    "symbols": [
        "Node.js",
        "Vue.js",
        "C++",
        "F#",
        "ASP.NET",
        "Next.js",
        "Three.js",
        "C#",
        "VB.NET",
        "Ember.js",
        "D3.js",
    ],
}
CVE = r"regex: CVE-\d{4}-\d+"


def text_with(terms):
    return "\n".join(FRAMES[n % len(FRAMES)].format(term) for n, term in enumerate(terms))


def promoted():
    return set(column("select term from terms where status = 'promoted'"))


@pytest.mark.parametrize("options", [(), QUICK], ids=["default", "offline"])
@pytest.mark.parametrize("kind", KINDS)
def test_five_seeds_find_the_rest_of_their_kind_whole(small, bootie, kind, options):
    seeds, rest = KINDS[kind][:5], set(KINDS[kind]) - set(KINDS[kind][:5])
    small(text_with(KINDS[kind]), *options, a=seeds)

    bootie("iterate", "--per-iteration", len(rest))

    assert len(promoted() & rest) >= 0.8 * len(rest)
    assert promoted() <= set(mentioned())


def test_a_regex_seed_finds_searches_tags_and_is_exported(small, bootie):
    small(text_with(IDS) + " XCVE-2020-1 is none.", *QUICK, flaws=[CVE])
    new = "We patched CVE-1999-7 today."

    assert "40 mentions of 40 terms" in bootie("search", CVE).stdout
    assert tagged(new) == [("CVE-1999-7", "flaws")]
    bootie("iterate", "--per-iteration", 40)
    assert rows("select distinct score from terms") == [(1.0,)]
    assert promoted() == set(IDS)
    assert CVE in bootie("why", IDS[0]).stdout

    bootie("train")
    bootie("export", "spacy-model", "-o", "tagger")
    bootie("export", "seeds", "-o", "again")
    assert [entity.text for entity in spacy.load("tagger")(new).ents] == ["CVE-1999-7"]
    assert CVE in Path("again/flaws.txt").read_text(encoding="utf-8").splitlines()


def test_a_regex_may_have_what_looks_like_a_slot(small):
    small("Rooms X1 and Y2 are free.", *QUICK, rooms=[r"Regex:[X]\d|[Y]\d"])

    assert tagged("Use Y7.") == [("Y7", "rooms")]


@pytest.mark.parametrize(
    ("seed", "cause"),
    [
        ("regex: (", "not a usable regular expression"),
        ("regex: a*", "would match nothing at all"),
        ("regex: ((a{999}){999}){999}", "repeats too often"),
        (r"regex: (a|aa)+(a|aa)+\1\2b", "takes too long"),
    ],
)
def test_a_bad_regex_is_refused_and_cannot_hang(small, monkeypatch, seed, cause):
    monkeypatch.setattr("bootie.patterns.expressions.LEAST_SECONDS", 0.1)

    assert cause in small("a" * 3000 + "c b", *QUICK, status=1, x=[seed]).stderr


def test_a_model_of_another_family_is_refused_at_init(small):
    Path("gpt").mkdir()
    Path("gpt/config.json").write_text(json.dumps({"model_type": "gpt2"}))

    assert "it is of the kind gpt2" in small("Ada left.", "--encoder", "gpt", status=1).stderr


@pytest.mark.parametrize(
    "encoder", ["distilbert/distilbert-base-uncased", "Xenova/all-MiniLM-L6-v2"]
)
def test_an_encoder_that_the_weights_do_not_know_still_reads(small, bootie, encoder):
    small(text_with(IDS), "--encoder", encoder, a=IDS[:5])

    bootie("iterate")

    assert len(promoted() & set(IDS)) == 10
    assert column("select count(*) from states")[0] > 0


def test_a_language_and_a_model_must_agree(small):
    result = small("Ada left.", "--language", "de", "--model", "blank:es", status=1)

    assert "blank:es is not for the language de" in result.stderr


@pytest.mark.parametrize(
    ("seed", "text", "terms"),
    [
        ("US|UK", "The US told us that the UK agreed with us. It reached us.", ["US", "UK"]),
        ("Tick|Ticket", "We sold a Ticket.", ["Ticket"]),
        (r"\d{5}", "it is 12345 and so it is 54321.", ["12345", "54321"]),
    ],
)
def test_a_regex_matches_whole_words_in_their_case(small, bootie, seed, text, terms):
    small(text, *QUICK, x=[f"regex: {seed}"])

    bootie("iterate", "--per-iteration", len(terms))

    assert mentioned() == [words for words, _ in tagged(text)] == terms


def test_a_classical_method_says_that_it_ignores_a_regex(small, bootie):
    small(text_with(IDS), *QUICK, flaws=[CVE])

    assert "does not use regex seeds" in bootie("iterate", "--method", "basilisk").stderr


def test_withdrawn_terms_speak_for_no_pattern(small, bootie):
    small("Ada Reed is here. Bo Lin is here. Cy Moor is here.", *QUICK, x=[r"regex: \p{Lu}\w+ \w+"])
    bootie("iterate")

    bootie("remove", r"regex: \p{Lu}\w+ \w+")
    bootie("iterate")

    assert promoted() == set()
    assert column("select pattern from patterns where iteration = 2 and status = 'promoted'") == []


def test_another_script_is_cut_into_terms(small, bootie):
    cities = ["北京", "上海", "广州", "深圳", "南京", "杭州", "成都", "武汉"]
    frames = ["他去年在{}工作了三个月。", "会议将于明天在{}举行。", "这家公司的总部位于{}。"]
    text = "\n".join(frames[n % 3].format(city) for n, city in enumerate(cities))
    small(text, "--language", "zh", cities=cities[:3])

    bootie("iterate", "--per-iteration", 5)

    assert promoted() <= set(cities[3:])
    assert len(promoted()) >= 4
