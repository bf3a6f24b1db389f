"""Awkward input has the same right result in every task."""

import csv
import json
import shutil
import textwrap
from pathlib import Path

import pytest
from conftest import QUICK, ROOT, column, mentioned, rows, write
from text.test_seed_matching import CASES

SAMPLES = ROOT / "samples"
TASKS = {
    "terms": (ROOT / "corpora", "--seeds", ROOT / "seeds/places.txt"),
    "relations": (ROOT / "corpora", "--seeds", SAMPLES / "relations"),
    "topics": (ROOT / "corpora", "--task", "topics", "--seeds", SAMPLES / "topics"),
    "senses": (
        SAMPLES / "banks.jsonl",
        "--task",
        "senses",
        "--word",
        "bank",
        "--seeds",
        SAMPLES / "senses",
    ),
    "attributes": (SAMPLES / "articles.jsonl", "--task", "attributes"),
}
RESULTS = (
    "select term, label from terms",
    "select head, tail, label from pairs",
    "select document, label from document_labels where document not like 'more%'",
    "select document, name, value from attributes where document not like 'more%'",
)
HOSTILE = "=SUM(A1) <script> '; drop table documents \x1b[31m"
# A keyword matches in any case, so that a topic's words count in a headline or a name.
ANY_CASE = ("name and verb",)


@pytest.fixture(params=TASKS)
def init(request, bootie):
    corpus, *options = TASKS[request.param]
    own = Path("text", corpus.name)
    own.parent.mkdir()
    (shutil.copytree if corpus.is_dir() else shutil.copy)(corpus, own)

    def run(*more, status=0):
        return bootie("init", "--corpus", "text", *options, *QUICK, "--force", *more, status=status)

    return run


@pytest.fixture
def learned(init, bootie):
    def run(iterations=3):
        init()
        bootie("iterate", "-n", iterations)
        return results()

    return run


def results():
    return [sorted(rows(query)) for query in RESULTS]


def wrap(paragraph):
    return textwrap.fill(paragraph, 50, break_on_hyphens=False)


def records(name, texts):
    return write(name, "\n".join(json.dumps({"text": text}) for text in texts))


def test_blank_documents_and_stray_files_change_nothing(init, bootie):
    init()
    bootie("iterate", "-n", 3)
    clean = results()
    records("text/blank.jsonl", ["", " \n", None])
    write("text/.DS_Store", b"\0\0")
    write("text/photo.png", b"\x89PNG")

    notices = init().stderr
    shutil.copy("patterns.db", "text")
    tagged = bootie("tag", "text/blank.jsonl").stdout
    shutil.rmtree("text")
    bootie("iterate", "-n", 3)

    assert "3 empty documents" in notices
    assert "2 files of other kinds" in notices
    assert len(tagged.splitlines()) == 3
    assert any(clean)
    assert results() == clean


def test_copies_of_a_document_change_nothing(learned):
    clean = learned()
    text, meta = rows("select text, meta from documents order by id desc")[1]
    copies = (json.loads(meta) | {"id": f"more{n}", "text": text} for n in range(8))
    write("text/more.jsonl", "\n".join(map(json.dumps, copies)))

    assert learned() == clean


def test_wrapped_lines_change_nothing(learned):
    # Wrapping reorders the documents, which moves scores a little. Later terms are near ties.
    clean = learned(iterations=1)
    wrapped = (
        json.loads(meta) | {"id": name, "text": "\n\n".join(map(wrap, text.split("\n\n")))}
        for name, text, meta in rows("select id, text, meta from documents")
    )
    shutil.rmtree("text")
    write("text/wrapped.jsonl", "\n".join(map(json.dumps, wrapped)))

    assert learned(iterations=1) == clean


def test_every_fault_is_named_at_once_and_leaves_the_project(init, bootie):
    init()
    before = Path("patterns.db").read_bytes()
    write("bad/cut.jsonl", '{"text": "a"}\n{"text": ')
    write("bad/twice.jsonl", '{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}')
    write("bad/latin.txt", b"caf\xe9")
    write("bad/good.txt", "A bank.")

    error = bootie("add", "--corpus", "bad", status=1).stderr

    assert all(part in error for part in ("cut.jsonl, line 2", "twice.jsonl, line 2", "--encoding"))
    assert Path("patterns.db").read_bytes() == before
    assert "1 document" in bootie("add", "--corpus", "bad", "--skip-unreadable").stdout


def test_a_run_stops_with_a_reason_and_runs_no_more_than_asked(init, bootie):
    init()

    bootie("iterate", "--per-iteration", 1)
    assert column("select iteration from iterations") == [1]
    bootie("iterate", "--until-done")

    assert column("select stop_reason from iterations order by iteration")[-1]


def test_hostile_text_stays_text(init, bootie):
    init()
    ids = ({"id": f"{HOSTILE}{n}", "text": f"{HOSTILE} The river bank. {HOSTILE}"} for n in (1, 2))
    bootie("add", "--corpus", write("more.jsonl", "\n".join(map(json.dumps, ids))))
    bootie("iterate")
    bootie("export", "csv", "-o", "out.csv")

    printed = bootie("search", "river bank").stdout + bootie("tag", "more.jsonl").stdout

    assert "drop table" in printed
    assert "\x1b" not in printed
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]


def test_a_line_of_over_a_million_characters_is_read_to_its_end(init, bootie):
    init()
    text = ("z" * 60 + " ") * 17_000 + "It was the Last Word."

    bootie("add", "--corpus", records("more.jsonl", [text]))

    assert json.loads(bootie("search", "Last Word", "--json").stdout)["total"] == 1


@pytest.mark.parametrize("case", [name for name in CASES if name not in ANY_CASE])
def test_a_keyword_matches_as_a_term_does(small, case):
    seed, text, expected = CASES[case]

    small(text, "--task", "topics", *QUICK, things=[seed], others=["nothing"])

    assert mentioned() == expected


@pytest.mark.parametrize(
    ("seed", "written"),
    [
        ("acme inc.", "ACME INC."),
        ("New York", "New\u00a0York"),
        ("O'Neill", "O’Neill"),
        ("Zo\u00eb", "Zoe\u0308"),
        ("AT&T", "AT&T"),
        ("C++", "C++"),
    ],
)
def test_a_pair_matches_as_its_terms_do(small, seed, written):
    small(f"Last year Ada Reed left {written} for good.", *QUICK, left=[f"Ada Reed\t{seed}"])

    cut = "select substr(text, tail_start + 1, tail_end - tail_start) from pair_mentions, documents"
    assert column(cut) == [written]


def test_an_acronym_as_a_keyword_casts_no_vote_for_a_pronoun(small, bootie):
    write("corpora/b.txt", "The striker who scored the goal.")
    small("The WHO warned of flu.", "--task", "topics", *QUICK, health=["WHO"], sport=["goal"])
    bootie("iterate")

    found = json.loads(bootie("tag", write("c.txt", "Ask who warned of flu.")).stdout)

    assert (found["label"], found["reason"]) == ("health", "its words as a whole")
    assert mentioned() == ["WHO", "goal"]


def test_the_longer_term_wins_in_a_pair(small, bootie):
    text = (
        "Ada Reed lives in New York. Bo Lin works at Bank of New York. "
        "Ada Reed works at Bank of New York. Di Park lives in Paris."
    )
    small(text, *QUICK, home=["Ada Reed\tNew York"], work=["Bo Lin\tBank of New York"])

    bootie("iterate", "-n", 2)

    assert rows("select head, tail, label, mentions from pairs order by 1, 2") == [
        ("Ada Reed", "Bank of New York", "work", 1),
        ("Ada Reed", "New York", "home", 1),
        ("Bo Lin", "Bank of New York", "work", 1),
        ("Di Park", "Paris", "home", 1),
    ]
