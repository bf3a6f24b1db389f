import pytest
from conftest import column, mentioned, rows, tagged

pytestmark = pytest.mark.parametrize("model", ["en_core_web_sm", "blank:en"])

CASES = {
    "case and spaCy's splits": (
        "acme inc.",
        "ACME INC. SOARS\nShares in Acme Inc. rose today.",
        ["ACME INC.", "Acme Inc."],
    ),
    "end of sentence": ("vitamin D", "She took a lot of vitamin D. It helped.", ["vitamin D"]),
    "spacing": (
        "New York",
        "He left New\nYork for good. New  York wept. So did New\u00a0York.",
        ["New\nYork", "New  York", "New\u00a0York"],
    ),
    "not across a blank line": ("New York", "What is New\n\nYork is not New York.", ["New York"]),
    "apostrophes": ("O'Neill", "We met O’Neill and O'Neill’s dog.", ["O’Neill", "O'Neill"]),
    "accents": ("Zo\u00eb", "We met Zoe\u0308 and Zo\u00eb there.", ["Zoe\u0308", "Zo\u00eb"]),
    "soft hyphen": ("aspirin", "He took as\u00adpirin daily.", ["as\u00adpirin"]),
    "no noun phrase": ("couldn't sleep", "I couldn’t sleep at all.", ["couldn’t sleep"]),
    "name and verb": (
        "React",
        "We use React/Redux here.\n\n- React\n- Vue\n\nWatch how users react to it.",
        ["React", "React"],
    ),
    "acronym and pronoun": (
        "WHO",
        "The WHO asked who was ill. Who knows?\nWHO WILL WIN",
        ["WHO"],
    ),
    "acronym and determiner": ("NO", "No cell made NO, and no rat died.", ["NO"]),
    "typed with a capital": (
        "Aspirin",
        "Aspirin is cheap. Many patients take aspirin.",
        ["Aspirin", "aspirin"],
    ),
    "whole words only": ("cat", "The cat sat on the catalogue.", ["cat"]),
    "beyond the basic plane": ("Acme", "😀😀 We like Acme.", ["Acme"]),
}


@pytest.mark.parametrize(("seed", "text", "expected"), CASES.values(), ids=CASES)
def test_a_seed_matches(small, model, seed, text, expected):
    small(text, "--model", model, things=[seed])

    assert mentioned() == expected


def test_symbols_are_literal_in_terms_and_patterns(small, bootie, model):
    seeds = ["C++", ".NET", "AT&T", "5-HT(2A)", "50%", "a\\b", "C#", "#metoo"]
    text = "\n".join(f"We like {seed} and gadgets." for seed in [*seeds, "C", "500", "ab"])

    small(text, "--model", model, things=["# a comment", *seeds])

    assert mentioned() == seeds
    for seed in seeds:
        found = bootie("search", f"like {seed} and [X]").stdout
        assert found.startswith("1 mention of 1 term: gadgets")


def test_the_longer_mention_wins(small, model):
    text = "The Bank of New York is in New York."

    small(text, "--model", model, places=["New York"], banks=["Bank of New York"])

    assert rows("select term, label, start_char from mentions order by start_char") == [
        ("Bank of New York", "banks", 4),
        ("New York", "places", 27),
    ]


def test_a_seed_that_is_no_noun_phrase_teaches_patterns(small, bootie, model):
    text = "Her complaint: couldn't sleep, again.\nHis complaint: nausea, again."
    small(text, "--model", model, symptoms=["couldn't sleep"])

    bootie("iterate", "--method", "basilisk")

    assert "nausea" in column("select term from terms")
    assert "complaint: [X]" in column("select pattern from patterns")


def test_a_gene_in_capitals_leaves_the_common_word_alone(small, model):
    small(
        "We set the rest. " * 30 + "Set it. The SET gene binds REST.",
        "--model",
        model,
        g=["SET", "REST"],
    )

    assert mentioned() == ["SET", "REST"]


@pytest.mark.parametrize("at_once", [False, True])
def test_two_symbols_that_differ_in_case_are_two_seeds(small, bootie, model, at_once):
    text = "We pass CO over Co at once."
    small(text, "--model", model, gases=["CO"], **{"metals": ["Co"]} if at_once else {})
    if not at_once:
        assert "Not in the corpus" not in bootie("add", "Co", "--label", "metals").stderr

    wanted = [("CO", "gases"), ("Co", "metals")]
    assert rows("select term, label from mentions order by start_char") == tagged(text) == wanted
    assert "seed for metals" in bootie("why", "Co").stdout
    bootie("remove", "CO")
    assert rows("select term, label from terms") == wanted[1:]
