import gzip
import json
import textwrap
from pathlib import Path

import pytest
from conftest import QUICK, ROOT, column, mentioned, rows, state, write

RECORDS = [("a", "Ada was hired, twice.", "1843"), ("b", 'Grace said "yes".\nGood.', "1952")]
CSV = 'id,text,year\na,"Ada was hired, twice.",1843\nb,"Grace said ""yes"".\nGood.",1952\n'
JSONL = "".join(json.dumps({"id": i, "text": t, "year": y}) + "\n" for i, t, y in RECORDS)


@pytest.fixture
def init(bootie):
    return lambda *options, status=0: bootie("init", "--model", "blank:en", *options, status=status)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("news.csv", CSV),
        ("NEWS.CSV", "\ufeffOur news\n\n" + CSV.replace("id,text", "ID,Text") + ",,\n"),
        (
            "news.csv",
            'id;text;year\na;Ada was hired, twice.;1843\nb;"Grace said ""yes"".\nGood.";1952',
        ),
        ("news.csv.gz", gzip.compress(CSV.encode())),
        ("news.jsonl", JSONL.replace("\n", "\r\n\r\n")),
        ("news.jsonl.gz", gzip.compress(JSONL.encode())),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_records_keep_their_id_text_and_other_fields(init, name, content):
    init("--corpus", write(name, content))

    assert rows("select id, text, meta ->> 'year' from documents order by id") == RECORDS
    assert all(
        source.startswith(f"{name}, line ") for source in column("select source from documents")
    )


def test_other_field_names_and_default_ids(init):
    write("one.jsonl", '{"body": "Ada left.", "key": 7}\n')
    init("--corpus", "one.jsonl", "--text-field", "body", "--id-field", "key")
    assert rows("select id, text from documents") == [("7", "Ada left.")]

    init("--corpus", "one.jsonl", "--text-field", "body", "--force")
    assert rows("select id, meta from documents") == [("one.jsonl:1", '{"key": 7}')]


def test_a_messy_folder(init):
    write("corpora/2025/report.txt", "Ada left.\r\n")
    write("corpora/2026/report.txt", "Grace came.")
    write("corpora/blank.txt", " \n\u200b")
    write("corpora/.DS_Store", b"\0\1")
    write("corpora/logo.png", b"\x89PNG")

    result = init()

    assert "Skipped 2 files of other kinds" in result.stderr
    assert "Skipped 1 empty document" in result.stderr
    assert rows("select id, text from documents order by id") == [
        ("corpora/2025/report.txt", "Ada left.\r\n"),
        ("corpora/2026/report.txt", "Grace came."),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.jsonl", '{"text": "a"}\n{"text": \n', "x.jsonl, line 2: not valid JSON"),
        ("x.jsonl", '{"text": "a"}\n{"body": "b"}\n', 'x.jsonl, line 2: no "text" field'),
        ("x.jsonl", '{"text": ["a"]}', 'line 1: "text" is not a string'),
        ("x.jsonl", '{"text": "a \\ud83d"}', "line 1: an escape"),
        ("x.jsonl", '{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}', "line 2: the id"),
        ("x.csv", "id,body\n1,a\n", "--text-field"),
        ("x.csv", "id,text\n1,a\n2,b, c\n", "x.csv, line 3: 3 cells under 2 headings"),
        ("x.csv", 'id,text\n1,"a\n2,b\n', "x.csv, line 2: unexpected end"),
        ("x.txt", "café".encode("cp1252"), "--encoding"),
        ("x.txt", "cafe".encode("utf-16-le"), "--encoding"),
        ("x.txt.gz", gzip.compress(b"Ada left. " * 50)[:-9], "x.txt.gz cannot be read"),
        ("x.doc", "words", "not a kind of file"),
        ("x.txt", "\n", "no text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_file_is_named_and_changes_nothing(small, bootie, name, content, message):
    small("Ada left.", "--model", "blank:en", people=["Ada"])
    before = Path("patterns.db").read_bytes()

    result = bootie("add", "--corpus", write(name, content), status=1)

    assert message in result.stderr
    assert Path("patterns.db").read_bytes() == before


def test_every_unreadable_file_is_named_at_once_or_skipped(init):
    write("corpora/good.txt", "Ada left.")
    write("corpora/latin.txt", "café".encode("cp1252"))
    write("corpora/half.jsonl", '{"text": "fine"}\n{')

    message = init(status=1).stderr
    assert all(part in message for part in ("latin.txt", "half.jsonl, line 2", "--skip-unreadable"))

    assert "Skipped 2 unreadable files" in init("--skip-unreadable").stderr
    assert column("select id from documents") == ["corpora/good.txt"]


def test_another_encoding(init):
    init("--corpus", write("a.txt", "Zoë’s café".encode("cp1252")), "--encoding", "cp1252")

    assert column("select text from documents") == ["Zoë’s café"]


PROSE = (
    "The harbour board met for six hours on a wet evening and then chose Ada Lovelace as its "
    "engineer. Nobody on the board had ever met Ada Lovelace before the vote was taken."
)


@pytest.mark.parametrize("model", ["en_core_web_sm", "blank:en"])
@pytest.mark.parametrize("width", [30, 45, 72])
def test_hard_wrapped_prose_keeps_its_sentences(small, model, width):
    small(f"Board picks\n{textwrap.fill(PROSE, width)}", "--model", model, people=["Ada Lovelace"])

    sentences = column("select sentence from mentions order by start_char")
    assert " ".join(" ".join(sentences).split()) == PROSE
    assert len(set(sentences)) == 2


@pytest.mark.parametrize("model", ["en_core_web_sm", "blank:en"])
def test_a_headline_a_line(small, model):
    lines = ["Ada wins harbour contract", "Ferry firm turns to Ada", "Ada quits over new crane"]

    small("\n".join(lines), "--model", model, people=["Ada"])

    assert column("select sentence from mentions order by start_char") == lines


def test_a_line_of_over_a_million_characters_is_read_to_its_end(small):
    small(
        "Ada rowed out. " + "The tide came in " * 60_000 + "with Ada",
        "--model",
        "blank:en",
        p=["Ada"],
    )

    assert mentioned() == ["Ada", "Ada"]


def test_a_language_without_spaces(small):
    small("我住在北京。他喜欢北京和上海。", "--model", "blank:zh", cities=["北京"])

    assert column("select sentence from mentions") == ["我住在北京。", "他喜欢北京和上海。"]


def test_a_named_model_is_never_substituted(small):
    result = small("Ada left.", "--model", "xx_no_such_model", status=1)

    assert '"xx_no_such_model" cannot be loaded' in result.stderr
    assert not Path("patterns.db").exists()


def test_without_the_default_model_init_says_so_and_records_it(small, bootie, monkeypatch):
    monkeypatch.setattr("bootie.models.defaults.find_spec", lambda name: None)

    assert "spacy download" in small("Ada left.").stderr
    assert "blank:en" in bootie("status").stdout


def test_neither_order_nor_workers_change_the_result(bootie):
    stories = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "corpora").iterdir())]
    # Enough text for a second worker to be started.
    stories += [story.replace(" the ", " that ") for story in stories]
    lines = [json.dumps({"id": number, "text": text}) for number, text in enumerate(stories)]
    seeds = (ROOT / "seeds/people.txt").read_text(encoding="utf-8").splitlines()
    for db, step, workers in (("one.db", 1, 1), ("two.db", -1, 2)):
        write("news.jsonl", "\n".join(lines[::step]))
        write("people.txt", "\n".join(seeds[::step]))
        corpus = ("--corpus", "news.jsonl", "--workers", workers)
        bootie("init", "--seeds", "people.txt", *corpus, "--db", db)
        bootie("iterate", "-n", 3, "--db", db)

    assert state("one.db") == state("two.db")


def test_add_takes_in_a_changed_file_and_parses_no_other(sample, bootie):
    path = next(Path("corpora").iterdir())
    write(path, "Idris Maalouk sold his xylophone.")
    assert "matches nothing" in bootie("search", "xylophone").stdout

    result = bootie("add", "--corpus", "corpora")

    assert "Replaced 1 document; 23 unchanged" in result.stdout
    sentences = column("select sentence from mentions where document = ?", path.as_posix())
    assert sentences == ["Idris Maalouk sold his xylophone."]


@pytest.mark.parametrize("option", ["--document", "--corpus"])
def test_a_removed_document_leaves_the_file(sample, bootie, option):
    write("secret.txt", "Idris Maalouk hid the zeppelin deeds. Ada Byron was hired to find them.")
    bootie("add", "--corpus", "secret.txt")
    bootie("iterate", "-n", 2)

    bootie("remove", option, "secret.txt")

    assert b"zeppelin" not in b"".join(path.read_bytes() for path in Path().glob("patterns.db*"))
    assert "matches nothing" in bootie("search", "zeppelin").stdout
    assert column("select count(*) from mentions where document = 'secret.txt'") == [0]


def test_a_term_whose_documents_have_gone_is_withdrawn(sample, bootie):
    write("b.txt", "Ada Byron was hired in May. Later, Ada Byron was hired again.")
    bootie("add", "--corpus", "b.txt")
    bootie("iterate", "--per-iteration", 20, "--method", "basilisk")

    bootie("remove", "--document", "b.txt")
    bootie("iterate", "--method", "basilisk")

    assert "withdrawn from people in iteration 2: it no longer" in bootie("why", "Ada Byron").stdout

    bootie("add", "--corpus", "b.txt")
    bootie("iterate", "--until-done")
    assert column("select status from terms where term = 'Ada Byron'") == ["promoted"]


def test_removing_every_document_leaves_a_usable_project(sample, bootie):
    bootie("remove", "--corpus", "corpora")

    assert "0 iterations" in bootie("iterate").stdout
    assert "matches nothing" in bootie("search", "[X] said").stdout


def test_rows_that_leave_a_file_leave_the_project(init, bootie):
    init("--corpus", write("d.csv", "text\nAnn left.\nBob left.\nCy left.\n"))

    bootie("add", "--corpus", write("d.csv", "text\nAnn left.\nCy left.\n"))
    assert column("select text from documents order by id") == ["Ann left.", "Cy left."]

    Path("d.csv").unlink()
    bootie("remove", "--corpus", "d.csv")
    assert column("select id from documents") == []
    assert (
        "No document was read from d.csv" in bootie("remove", "--corpus", "d.csv", status=1).stderr
    )


def test_a_moved_project_knows_its_files(sample, bootie):
    write("elsewhere/moved.db", Path("patterns.db").read_bytes())

    assert (
        "24 unchanged" in bootie("add", "--corpus", "corpora", "--db", "elsewhere/moved.db").stdout
    )


@pytest.mark.parametrize(
    "text",
    [
        "The lamp on the north pier was first lit on 4\n"
        "May 1871. The tower that holds it is nearly\n23 metres tall.",
        "The lamp on the north pier of Oslo was first\n"
        "lit in the spring of 1871 by the keeper, Ada\nReed",
    ],
    ids=["no line begins in lower case", "no last full stop"],
)
def test_a_short_wrapped_text_keeps_its_sentences(small, text):
    small(text, *QUICK, things=["lamp"])

    assert column("select sentence from mentions") == [text.partition(" The tower")[0]]
