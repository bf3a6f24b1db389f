from pathlib import Path

import pytest
from conftest import column, rows, write

TEXT = "Ada Lovelace was hired on Monday. Grace Hopper was hired by Acme."
SEEDS = "select term, label, status from terms union select pattern, label, status from patterns"
CLEAN = [("Ada Lovelace", "people", "seed"), ("[X] was hired", "people", "seed")]


@pytest.fixture
def init(bootie):
    write("corpora/a.txt", TEXT)

    def run(*paths, status=0):
        seeds = [part for path in paths for part in ("--seeds", path)]
        return bootie("init", "--model", "blank:en", *seeds, status=status)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("people.txt", "Ada Lovelace\n[X] was hired\n"),
        ("people.txt", "\ufeff Ada  Lovelace\t\r\n\r\n[x] was HIRED \r\nADA LOVELACE\r\n#\r\n"),
        ("people.TXT", "# who we know\rAda Lovelace\r[X]was hired"),
        ("seeds.csv", "term,label\nAda Lovelace,people\n[X] was hired,people\n"),
        ("seeds.csv", "My seeds;\n\nLabel;Term\npeople;Ada Lovelace\n;\npeople;[X] was hired\n"),
        ("seeds.csv", "term,label\nAda Lovelace,People.\n[X] was hired,people\n"),
        (
            "ruler.jsonl",
            '{"label": "people", "pattern": [{"ORTH": "Ada"}, {"TEXT": "Lovelace"}]}\n'
            '{"label": "people", "pattern": "[X] was hired"}\n',
        ),
    ],
)
def test_seeds_as_people_save_them(init, name, content):
    init(write(name, content))

    assert rows(SEEDS) == CLEAN


def test_a_file_removes_the_seeds_that_it_added(init, bootie):
    init(seeds := write("seeds.csv", "term,label\nAda Lovelace,People.\nGrace Hopper,people\n"))

    bootie("remove", "--seeds", seeds)

    assert rows(SEEDS) == []


def test_a_folder_is_all_its_files_and_labels_keep_their_spelling(init):
    write("seeds/Drug Names.txt", "Acme")
    write("seeds/people.txt", "Ada Lovelace\n!Monday")
    write("seeds/.DS_Store", b"\xff")

    init("seeds")

    assert rows(SEEDS) == [
        ("Acme", "Drug Names", "seed"),
        ("Ada Lovelace", "people", "seed"),
        ("Monday", "people", "rejected"),
    ]


def test_a_pattern_without_words_says_how_to_fix_it(init):
    result = init(write("people.txt", "[X]\n"), status=1)

    assert result.stderr == (
        'Error: people.txt, line 1: "[X]" would match everything.\n'
        'Add the words around the term, as in "[X] was hired".\n'
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("born in [Y]", "has [Y] without [X]"),
        ("[X] met [X]", "exactly once"),
        ("[X] <subject of> two words", "not a dependency pattern"),
        ("said [START] [X]", "sentence boundary"),
        ("Ada\tLondon", "both pairs"),
        ("!", "empty"),
        ("word " * 100, "longer than"),
        ("!Ada Lovelace", 'is both not "people" and "people"'),
    ],
)
def test_a_bad_line_is_named(init, line, cause):
    result = init(write("people.txt", f"Ada Lovelace\n{line}\n"), status=1)

    assert "people.txt, line 2" in result.stderr
    assert cause in result.stderr
    assert not Path("patterns.db").exists()


def test_a_seed_under_two_labels_names_both_places(init):
    result = init(write("a.txt", "Acme"), write("b.txt", "Monday\nACME"), status=1)

    assert 'a.txt, line 1 and b.txt, line 2: "ACME" is both "a" and "b"' in result.stderr


def test_a_missing_seed_is_named_and_kept_for_later(init, bootie):
    result = init(write("people.txt", "Ada Lovelace\nGrace Hoper"))

    assert 'people.txt, line 2: "Grace Hoper" (the corpus has "Grace Hopper")' in result.stderr
    assert '"Grace Hoper"' in bootie("status").stdout
    bootie("add", "--corpus", write("b.txt", "Grace Hoper resigned."))
    assert column("select mentions from terms where term = 'Grace Hoper'") == [1]


def test_no_seed_in_the_corpus_leaves_nothing_behind(init):
    result = init(write("people.txt", "Nobody\n[X] was fired"), status=1)

    assert "No seed is in the corpus" in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["corpora", "people.txt"]


def test_an_empty_seed_file_is_an_error(init):
    assert "no seeds in people.txt" in init(write("people.txt", "# soon\n"), status=1).stderr


def test_a_dictionary_of_ten_thousand_seeds(init):
    lines = ["Ada Lovelace", *(f"Person Number{number}" for number in range(10_000))]

    result = init(write("people.txt", "\n".join(lines)))

    assert "and 9,980 more" in result.stderr
    assert rows("select count(*), sum(mentions) from terms") == [(10_001, 1)]


def test_a_tables_own_status_and_row_numbers_mean_nothing(init):
    rows_ = "id,term,label,status\n1,Ada Lovelace,people,withdrawn\n2,Grace Hopper,people,rejected"
    init(write("a.csv", rows_), write("b.csv", "id,term,label\n1,Acme,firms"))

    assert rows("select term, status, canonical from terms order by 1") == [
        (name, "seed", name) for name in ("Acme", "Ada Lovelace", "Grace Hopper")
    ]
