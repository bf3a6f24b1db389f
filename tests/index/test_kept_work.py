"""No command loses a document, gold or a decision unless it was asked to."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import QUICK, ROOT, column, rows, state, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bootie import Project

NAMES = ["Ann", "Bob", "Cyd", "Dee", "Eve"]
OFFLINE = {"model": "blank:en", "encoder": "none"}


def table(name, *people, ids=False):
    lines = (f"{n}," * ids + f"{person} left." for n, person in enumerate(people, 1))
    return write(name, "\n".join(["id," * ids + "text", *lines]))


def documents():
    return dict(rows("select id, text from documents"))


def save_gold():
    with Project() as project:
        for document in documents():
            project.save_gold(document, [(0, 3, "people")])


def gold(db="patterns.db"):
    with Project(db) as project:
        return {record["id"]: record["spans"][0]["text"] for record in project.gold()}


def test_gold_follows_its_text_when_a_row_is_inserted(bootie):
    bootie("init", *QUICK, "--corpus", table("d.csv", *NAMES))
    save_gold()

    result = bootie("add", "--corpus", table("d.csv", "Zed", *NAMES))

    assert "1 document." in result.stdout
    assert "5 unchanged" in result.stdout
    assert gold() == {f"d.csv:{row}": name for row, name in enumerate(NAMES, 2)}


@pytest.mark.parametrize("ids", [False, True])
def test_work_on_a_corrected_document_is_kept_and_comes_back(bootie, ids):
    name = "1" if ids else "d.csv:1"
    bootie("init", *QUICK, "--corpus", table("d.csv", "Ann", ids=ids))
    save_gold()

    result = bootie("add", "--corpus", table("d.csv", "Anne", ids=ids))
    assert f'replaced_documents, as "{name} (replaced 1)"' in result.stderr
    assert documents() == {name: "Anne left."}
    assert gold() == {f"{name} (replaced 1)": "Ann"}

    bootie("add", "--corpus", table("d.csv", "Ann", ids=ids))
    assert gold() == {name: "Ann"}
    assert rows("select * from replaced_documents") == []


def test_a_kept_document_can_be_erased(bootie):
    bootie("init", *QUICK, "--corpus", table("d.csv", "Ann", ids=True))
    save_gold()
    bootie("add", "--corpus", table("d.csv", "Bob", ids=True))

    bootie("remove", "--document", "1 (replaced 1)")

    assert b"Ann left" not in Path("patterns.db").read_bytes()


def test_a_decision_on_a_value_survives_a_correction_and_its_reversal(bootie):
    articles = write("a.jsonl", (ROOT / "samples/articles.jsonl").read_bytes())
    bootie("init", "--task", "attributes", "--corpus", articles)
    bootie("iterate")
    document, name, value = rows("select document, name, value from attributes")[0]
    bootie("reject", document, "--label", name)
    original = articles.read_text(encoding="utf-8")
    changed = ({**r, "text": r["text"] + " More."} for r in map(json.loads, original.splitlines()))

    bootie("add", "--corpus", write(articles, "\n".join(map(json.dumps, changed))))
    bootie("add", "--corpus", write(articles, original))

    assert rows("select id, name, value from decided_values") == [(document, name, value)]


@pytest.mark.parametrize("at_once", [False, True])
def test_two_files_that_number_their_rows_are_both_kept(bootie, at_once):
    files = table("jan.csv", "Ann", "Bob", ids=True), table("feb.csv", "Cyd", ids=True)
    result = bootie("init", *QUICK, "--corpus", files[0], *["--corpus", files[1]] * at_once)
    result = result if at_once else bootie("add", "--corpus", files[1])

    assert "Both are kept" in result.stderr
    assert sorted(documents().values()) == ["Ann left.", "Bob left.", "Cyd left."]
    before = documents()
    assert "3 unchanged" in bootie("add", "--corpus", files[1], "--corpus", files[0]).stdout
    assert documents() == before


def test_replacing_across_files_is_asked_for(bootie):
    bootie("init", *QUICK, "--corpus", table("jan.csv", "Ann", "Bob", ids=True))
    bootie("add", "--corpus", table("fixed.csv", "Anne", ids=True))
    assert documents()["1 (fixed.csv)"] == "Anne left."

    bootie("add", "--corpus", "fixed.csv", "--replace")

    assert documents() == {"1": "Anne left.", "2": "Bob left."}


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("transfer", [shutil.move, shutil.copy])
def test_the_same_text_under_a_new_path_is_not_doubled(bootie, transfer, ids):
    bootie("init", *QUICK, "--corpus", table("a.csv", "Ann", "Bob", "Ann", ids=ids))
    save_gold()

    assert "3 unchanged" in bootie("add", "--corpus", transfer("a.csv", "b.csv")).stdout

    assert sorted(gold().values()) == ["Ann", "Ann", "Bob"]
    assert len(documents()) == 3


def test_a_document_stays_while_any_file_has_it(bootie):
    bootie("init", *QUICK, "--corpus", table("a.csv", "Ann", "Bob"))
    bootie("add", "--corpus", table("b.csv", "Ann", "Bob"))

    bootie("add", "--corpus", table("a.csv", "Bob"))
    assert documents() == {"b.csv:1": "Ann left.", "a.csv:1": "Bob left."}
    assert "Kept 1 document" in bootie("remove", "--corpus", "a.csv").stderr
    bootie("remove", "--corpus", "b.csv")
    assert documents() == {}


def test_a_file_that_is_only_a_header_deletes_nothing(bootie):
    bootie("init", *QUICK, "--corpus", table("d.csv", *NAMES))

    result = bootie("add", "--corpus", table("d.csv"), status=1)

    assert "d.csv has no text now" in result.stderr
    assert len(documents()) == 5


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.lists(st.sampled_from(NAMES), min_size=1, max_size=4)),
        min_size=1,
        max_size=4,
    ),
    st.booleans(),
)
def test_no_series_of_edits_loses_gold_or_a_row(edits, ids):
    Path("patterns.db").unlink(missing_ok=True)
    Project.init(corpus=table("a.csv", *NAMES, ids=ids), **OFFLINE).close()
    save_gold()

    with Project() as project:
        for name, people in edits:
            project.add(corpus=table(f"{name}.csv", *people, ids=ids))

    assert set(gold().values()) == set(NAMES)
    present = {f"{person} left." for people in dict(edits).values() for person in people}
    assert present <= set(documents().values())
    assert column("select id from documents where typeof(id) != 'text'") == []


def test_init_force_keeps_a_project_that_was_worked_on(bootie):
    options = (*QUICK, "--corpus", table("d.csv", "Ann"), "--force")
    bootie("init", *options)
    bootie("init", *options)
    assert list(Path().glob("*.db")) == [Path("patterns.db")]
    save_gold()

    result = bootie("init", *options)

    assert "kept as patterns.before-1.db" in result.stderr
    assert gold("patterns.before-1.db") == {"d.csv:1": "Ann"}
    assert "patterns.before-1.db" in bootie("remove", "--corpus", "d.csv").stderr


def test_switching_models_keeps_the_work_and_equals_a_new_project(sample, bootie):
    bootie("iterate")
    bootie("reject", "Dunmarrow")
    with Project() as project:
        project.save_gold("corpora/kettle-recall.txt", [])
    before = rows("select term, status from terms"), rows("select * from gold")

    bootie("switch", *QUICK)

    assert (rows("select term, status from terms"), rows("select * from gold")) == before
    assert rows("select * from vectors") == []
    bootie("rewind", 0)
    bootie("iterate", "-n", 2)
    bootie("init", "--seeds", "people.txt", *QUICK, "--db", "new.db")
    bootie("reject", "Dunmarrow", "--db", "new.db")
    bootie("iterate", "-n", 2, "--db", "new.db")
    assert state() == state("new.db")


def test_a_switch_that_fails_changes_nothing(sample, bootie):
    before = state(), rows("select * from settings")

    bootie("switch", "--encoder", "none", "--model", "no_such_model", status=1)

    assert (state(), rows("select * from settings")) == before


def test_a_changed_encoder_is_noticed_and_can_be_switched_to(sample, bootie):
    with closing(sqlite3.connect("patterns.db")) as db, db:
        db.execute("update settings set value = '1' where name = 'encoder_version'")
        db.execute("delete from states where rowid = 1")
    assert "has changed since" in bootie("iterate", status=1).stderr

    bootie("switch", "--encoder", json.loads(dict(rows("select * from settings"))["encoder"]))

    assert "Iteration 1" in bootie("iterate").stdout


def test_a_purge_erases_the_names_that_a_removed_document_taught(trained, bootie):
    name = "Tevita Falemoa"
    sources = column("select id from documents where instr(text, 'Falemoa')")
    bootie("merge", name, column("select term from terms where status = 'promoted'")[0])
    bootie("remove", *(part for source in sources for part in ("--document", source)))
    assert b"Falemoa" in Path("patterns.db").read_bytes()
    witnessed = set(column("select term from mentions"))

    assert "Purged" in bootie("remove", "--purge").stdout

    assert b"falemoa" not in b"".join(p.read_bytes() for p in Path().glob("patterns.db*")).lower()
    assert set(column("select term from mentions")) == witnessed
    assert rows("pragma foreign_key_check") == []
    for term in sorted(witnessed)[:20]:
        bootie("why", term)
    bootie("iterate")
