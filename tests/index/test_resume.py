"""Carrying on after an interrupted parse, and showing how far long work has got."""

import errno
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import spacy
from conftest import COMMAND, QUICK, column, rows, state, write

from bootie import BootieError, Project
from bootie.text import parse

KEPT = Path("patterns.db-parsing")
OPTIONS = {"seeds": {"places": ["Oslo"]}, "corpus": "news.jsonl", "encoder": "none", "workers": 1}


def news(verb="flew", documents=200):
    """Write four batches by default. Most of their length is in long words, which cost little."""
    texts = (f"Agent {n} {verb} to Oslo.{(' ' + 'z' * 99) * 10}" for n in range(documents))
    return write("news.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))


def init(path="patterns.db", model="blank:en", **options):
    Project.init(path, model=model, **OPTIONS | options).close()


def ctrl_c(done, total):
    if done > total / 2:
        raise KeyboardInterrupt


def stored(db="patterns.db"):
    tables = ("parses", "documents", "settings")
    return state(db), [rows(f"select * from {table} order by 1", db=db) for table in tables]


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def parsed(monkeypatch):
    """List the batches that are parsed, and not resumed."""
    batches, parse_batch = [], parse._parse_batch

    def counting(model, batch):
        batches.append(batch)
        return parse_batch(model, batch)

    monkeypatch.setattr(parse, "_parse_batch", counting)
    return batches


@pytest.fixture
def interrupted():
    news()
    with pytest.raises(KeyboardInterrupt):
        init(progress=ctrl_c)


def test_init_carries_on_after_ctrl_c(interrupted, parsed, caplog):
    assert names() == ["news.jsonl", "patterns.db-parsing"]
    assert "kept in patterns.db-parsing" in caplog.get_records("setup")[-1].message

    init()

    assert len(parsed) == 2
    assert caplog.messages == ["Resuming an interrupted parse from patterns.db-parsing."]
    assert names() == ["news.jsonl", "patterns.db"]
    init("whole.db")
    assert stored() == stored("whole.db")


def test_init_carries_on_after_being_killed_and_leaves_no_draft(parsed):
    news()
    script = (
        "import os, bootie; bootie.Project.init(model='blank:en', progress=lambda done, total:"
        f" done > total / 2 and os.kill(os.getpid(), 9), **{OPTIONS})"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert list(Path().glob(".bootie-*"))

    init()

    assert len(parsed) == 2
    assert names() == ["news.jsonl", "patterns.db"]
    init("whole.db")
    assert stored() == stored("whole.db")


def test_a_draft_that_is_still_being_written_is_left_alone():
    news()

    def fail_another(done, total):
        with pytest.raises(BootieError, match="does not exist"):
            init(corpus="missing")

    init(progress=fail_another)

    assert column("select count(*) from documents") == [200]


def test_add_carries_on_after_the_project_fills_the_disk(parsed, bootie):
    news()
    for path in ("patterns.db", "whole.db"):
        init(path, corpus=write("first.txt", "We like Oslo."))
    before = stored()
    with Project() as project:

        def fill_disk(done, total):
            project.db.execute("pragma max_page_count = 1")

        with pytest.raises(BootieError, match="disk is full"):
            project.add(corpus="news.jsonl", workers=1, progress=fill_disk)
    assert stored() == before
    kept = len(list(KEPT.iterdir()))
    parsed.clear()

    assert "Resuming" in bootie("add", "--corpus", "news.jsonl", "--workers", 1).stderr

    assert len(parsed) == 4 - kept
    assert not KEPT.exists()
    bootie("add", "--corpus", "news.jsonl", "--workers", 1, "--db", "whole.db")
    assert stored() == stored("whole.db")


def test_a_batch_that_the_disk_had_no_room_for_is_parsed_again(interrupted, parsed, monkeypatch):
    write_bytes = Path.write_bytes

    def write_half(path, content):
        write_bytes(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        with pytest.raises(BootieError, match="parsing cannot be written: No space"):
            init()
    parsed.clear()

    init()

    assert len(parsed) == 2
    init("whole.db")
    assert stored() == stored("whole.db")


def test_changed_text_is_parsed_afresh(interrupted, parsed):
    news(verb="rode")

    init()

    assert len(parsed) == 4
    assert not KEPT.exists()


def test_a_model_that_changed_in_place_parses_afresh(parsed):
    news()
    nlp = spacy.blank("en")
    nlp.to_disk("model")
    with pytest.raises(KeyboardInterrupt):
        init(model="model", progress=ctrl_c)
    nlp.add_pipe("sentencizer", config={"punct_chars": [";"]})
    nlp.to_disk("model")
    parsed.clear()

    init(model="model")

    assert len(parsed) == 4


def test_kept_batches_outlast_a_new_seed_but_not_a_removed_document(bootie):
    news()
    init()
    news("sailed")
    with pytest.raises(KeyboardInterrupt):
        init(force=True, progress=ctrl_c)

    bootie("add", "Agent")
    assert KEPT.exists()
    bootie("remove", "--document", "news.jsonl:1")
    assert not KEPT.exists()


def test_a_forced_init_carries_on_over_the_old_project(parsed):
    news()
    init(corpus=write("first.txt", "We like Oslo."))
    with pytest.raises(KeyboardInterrupt):
        init(force=True, progress=ctrl_c)
    assert column("select id from documents") == ["first.txt"]
    parsed.clear()

    init(force=True)

    assert len(parsed) == 2
    assert column("select count(*) from documents") == [200]
    assert column("pragma journal_mode") == ["wal"]


def test_tagging_reports_its_progress_and_its_total_if_known(small):
    small("We like Oslo.", *QUICK, places=["Oslo"])
    steps = []
    with Project() as project:
        for texts in (["Oslo"], iter(["Oslo"])):
            list(project.tag("corpora", texts=texts, progress=lambda *step: steps.append(step)))

    assert steps == [(13, 17), (17, 17), (13, 0), (17, 0)]


def test_a_terminal_gets_the_bar_and_the_file_gets_the_records(small):
    small("We like Oslo.", *QUICK, places=["Oslo"])
    screen, terminal = pty.openpty()
    shown, env = b"", os.environ | {"TERM": "xterm"}
    with (
        Path("tagged.jsonl").open("w") as file,
        subprocess.Popen([COMMAND, "tag", "corpora"], stdout=file, stderr=terminal, env=env),
    ):
        os.close(terminal)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)

    assert b"Tagging" in shown
    assert b"100%" in shown
    assert json.loads(Path("tagged.jsonl").read_text())["spans"][0]["text"] == "Oslo"


def test_new_seeds_for_the_same_text_need_no_new_parse(monkeypatch):
    news()
    init("fresh.db")
    init(seeds={"people": ["Agent"]})
    with Project() as project, project.db.atomic():
        project.db.execute("insert into vectors values ('oslo', x'01')")
    with monkeypatch.context() as patched:
        patched.setattr(parse, "in_workers", None)
        init(force=True)

    assert stored() == stored("fresh.db")
    assert column("select text from vectors") == ["oslo"]

    news("sailed")
    init(force=True)

    assert "sailed" in column("select sentence from mentions")[0]
    assert column("select text from vectors") == []
