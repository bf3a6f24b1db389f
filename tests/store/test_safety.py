"""Other files, other processes, interruptions and hostile text."""

import csv
import io
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import COMMAND, QUICK, column, state, write

from bootie import BootieError, Project
from bootie.store import connection


def test_iterate_before_init_makes_no_file(bootie):
    assert "bootie init" in bootie("iterate", status=1).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", [["iterate"], ["terms"], ["init", "--force"]])
def test_some_other_file_is_never_changed(bootie, command):
    write("corpora/a.txt", "Ada left.")
    write("notes.txt", "Not a database, but long enough to be taken for one. " * 20)
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("create table terms (term)")

    for name in ("notes.txt", "other.db"):
        before = Path(name).read_bytes()
        assert "not a bootie project" in bootie(*command, "--db", name, status=1).stderr
        assert Path(name).read_bytes() == before


def test_only_a_successful_forced_init_replaces_a_project(sample, bootie):
    bootie("iterate")
    before = state()

    assert "--force" in bootie("init", status=1).stderr
    bootie("init", "--force", "--seeds", write("x.txt", "Nobody Atall"), status=1)
    assert state() == before

    bootie("init", "--force", "--seeds", "places.txt")
    assert column("select distinct label from terms") == ["places"]


def test_the_project_can_be_named_in_the_environment(sample, bootie, monkeypatch):
    Path("patterns.db").rename("what? 100%.db")
    monkeypatch.setenv("BOOTIE_DB", "what? 100%.db")

    assert "24 documents" in bootie("status").stdout


def test_a_second_writer_is_told_and_a_reader_is_not_blocked(sample, bootie, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_WAIT", 0.1)
    with closing(sqlite3.connect("patterns.db")) as writer:
        writer.execute("begin exclusive")

        assert "another program" in bootie("iterate", status=1).stderr
        assert "Idris Maalouk" in bootie("terms").stdout
        assert "Idris Maalouk" in bootie("search", "Idris Maalouk").stdout


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_carries_on_to_the_same_result(sample, bootie, blow):
    shutil.copy("patterns.db", "whole.db")
    options = ("--per-iteration", "1", "--method", "basilisk")
    command = [COMMAND, "iterate", "-n", "60", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(blow)
        assert b"Traceback" not in process.communicate()[1]

    (done,) = column("select count(*) from iterations")
    bootie("iterate", "-n", 61 - done, *options)
    bootie("iterate", "-n", 61, *options, "--db", "whole.db")

    assert done >= 1
    assert state() == state("whole.db")


def test_a_full_disk_loses_only_the_unfinished_iteration(sample):
    shutil.copy("patterns.db", "whole.db")
    with Project() as project, Project("whole.db") as whole:
        project.iterate()
        (pages,) = project.db.execute("pragma page_count").fetchone()
        project.db.execute(f"pragma max_page_count = {pages}")
        with pytest.raises(BootieError, match="disk is full"):
            project.iterate(3)

        project.db.execute("pragma max_page_count = 1000000")
        project.iterate(4 - project.status().iterations)
        whole.iterate(4)

    assert state() == state("whole.db")


@pytest.mark.parametrize(
    "command",
    [
        ["init", "--force", "--seeds", "places.txt", *QUICK],
        ["add", "--corpus", "more.txt"],
        ["train", "--language-model", "none"],
    ],
    ids=["init", "add", "train"],
)
def test_a_disk_that_fills_leaves_the_project_as_it_was(sample, bootie, command):
    write("more.txt", "".join(f"Idris Maalouk made {n} sales.\n" for n in range(1500)))
    before = state(), column("select count(*) from tagger")
    # No file may pass 40 kB, which for the writer is much the same.
    limited = ["sh", "-c", 'ulimit -f 80; exec "$@"', "sh", COMMAND, *command]

    result = subprocess.run(limited, capture_output=True, text=True, check=False)

    assert result.returncode == 1
    assert "disk" in result.stderr
    assert "Traceback" not in result.stderr
    assert (state(), column("select count(*) from tagger")) == before
    bootie(*command)


def test_two_writers_take_turns_while_a_reader_sees_only_whole_iterations(sample, bootie):
    shutil.copy("patterns.db", "alone.db")
    options = ("--per-iteration", "1", "--method", "basilisk")
    writers = [
        subprocess.Popen([COMMAND, "iterate", "-n", "10", *options], stdout=subprocess.DEVNULL)
        for _ in range(2)
    ]
    while any(writer.poll() is None for writer in writers):
        with Project() as project:
            assert all(row["mentions"] for row in project.terms() if row["status"] == "promoted")

    bootie("iterate", "-n", 20, *options, "--db", "alone.db")

    assert [writer.returncode for writer in writers] == [0, 0]
    assert state() == state("alone.db")


def test_a_closed_pipe_gives_no_traceback(small):
    small("Ada left.", "--model", "blank:en", people=["Ada", *map("name{}".format, range(5000))])

    for form in ("", "--csv", "--json"):
        command = f"'{COMMAND}' terms {form} | head -1"
        result = subprocess.run(command, shell=True, capture_output=True, check=True)
        assert result.stdout
        assert result.stderr == b""


def test_hostile_text_stays_text(small, bootie):
    seeds = ["=SUM(A1)", "'; drop table terms", "[bold]"]
    text = f"We saw \x1b[31m\x9b {' and '.join(seeds)} today."
    small(text, "--model", "blank:en", things=seeds)

    assert {row["term"] for row in json.loads(bootie("terms", "--json").stdout)} == set(seeds)
    cells = [row["term"] for row in csv.DictReader(io.StringIO(bootie("terms", "--csv").stdout))]
    assert "'=SUM(A1)" in cells
    shown = bootie("search", "[bold]").stdout
    assert "[[bold]]" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_listing_imports_nothing_heavy(sample):
    script = (
        "import sys; from bootie.cli import main; main(['terms'], standalone_mode=False);"
        "assert not {'scipy', 'spacy', 'regex', 'rich'} & set(sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
