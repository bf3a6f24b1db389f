import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bootie import Project
from bootie.patterns.notation import SurfacePattern, parse_pattern
from bootie.seeds import seeds_from
from bootie.text.passages import passages_of
from bootie.text.words import TOKEN, term_key, words_of

TEXT = """
They hired both Ada Lovelace and Katherine Johnson.
Mary Somerville was hired in May.
Alan Turing said that it worked.
The engineer, Joan Clarke, left.
Hedy Lamarr's invention failed.
The firm is based in Port Sallow.
She sold 50 shares to Emmy Noether.
They met the director of the Bank of Kestrith.
A spokesman for the bank praised Jean-Luc van Dam.
Mr. Babbage studied renal failure and lithium-induced tremor.
The loss was severe, and she had severe anemia.
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patterns")
    (folder / "a.txt").write_text(TEXT, encoding="utf-8")
    with Project.init(folder / "p.db", corpus=folder / "a.txt") as project:
        yield project


@pytest.mark.parametrize(
    ("pattern", "terms"),
    [
        ("[X] was hired", {"Mary Somerville"}),
        ("[START] [X] said", {"Alan Turing"}),
        ("sold [NUM] shares to [X].", {"Emmy Noether"}),
        ("sold 50 shares to [X]", {"Emmy Noether"}),
        ("sold 60 shares to [X]", set()),
        ("director of the [X]", {"Bank of Kestrith"}),
        ("praised [X]", {"Jean-Luc van Dam"}),
        ("[X] studied", {"Babbage"}),
        ("studied [X]", {"renal failure"}),
        ("[X]-induced", {"lithium"}),
        ("[X] <subject of> said", {"Alan Turing"}),
        ("[X] <passive subject of> hired", {"Mary Somerville"}),
        ("[X] <object of> hired", {"Ada Lovelace", "Katherine Johnson"}),
        ("[X] <object of> based in", {"Port Sallow"}),
        ("[X] <object of> had", {"anemia"}),
        ("[X] <apposed to> engineer", {"Joan Clarke"}),
        ("[X] <owner of> invention", {"Hedy Lamarr"}),
        ("[X] <listed with> lovelace", {"Katherine Johnson"}),
    ],
)
def test_what_a_pattern_extracts(project, pattern, terms):
    assert {term for term, _ in project.search(pattern).terms} == terms


def test_every_learnable_pattern_reads_back_with_the_same_matches(sample):
    with Project() as project:
        task = project._task.loaded.corpus

    assert task.patterns.size > 1000
    for column in range(task.patterns.size):
        (seed,) = seeds_from({"label": [task.patterns.text(column)]})
        matches = task.contexts.extracted_by(parse_pattern(seed.text))
        assert seed.status == "seed"
        assert set(matches[task.teaches[matches]]) == set(task.patterns.spans_of(column))


awkward = st.lists(
    st.sampled_from([*"[]<>xX!#.,'’-s5 ", "[X]", "NUM", "U.", "<subject of>"]) | st.characters()
).map("".join)


@given(awkward, awkward)
def test_any_tokens_can_be_printed_and_read_back(before, after):
    pattern = SurfacePattern(words_of(before)[-5:], words_of(after)[:5])
    assume(pattern.before or pattern.after)

    assert parse_pattern(str(pattern)) == pattern


@given(
    st.lists(st.text("abcXYZé'.-5", min_size=1), min_size=1), st.sampled_from(["  ", "\n", "\xa0"])
)
def test_a_key_ignores_case_and_the_kind_of_space(words, space):
    assert term_key(space.join(words).upper()) == term_key(" ".join(words))


@given(st.text("ab A.,-\n\r\t"))
def test_passages_lose_no_token_and_keep_their_offsets(text):
    passages = list(passages_of(text))

    assert all(text[start : start + len(part)] == part for start, part, _ in passages)
    assert [token for p in passages for token in TOKEN.findall(p.text)] == TOKEN.findall(text)
