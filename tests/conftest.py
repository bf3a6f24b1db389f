import json
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from bootie import Project
from bootie.cli import main
from bootie.models.defaults import ENGLISH, ENTAILMENT, PHRASES
from bootie.models.encoder import CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE, load_encoder
from bootie.models.hub import fetch

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("bootie"))
VIEWS = ("terms", "patterns", "evidence", "evidence_sentences", "mentions", "iterations")
QUICK = ("--model", "blank:en", "--encoder", "none")
# Model-written, like the sample. Only the town is in the sample corpus.
NEWS = (
    "The firm said on Monday that it had hired Imogen Farthingale, who lives in Dunmarrow. "
    '"We are delighted," said Oswin Brackwater, the chief executive. Farthingale starts in June.'
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=3000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(autouse=True, scope="session")
def downloaded():
    """Fetch the usual encoders first, so that no test's output has the notice of a download."""
    for name in (ENGLISH, PHRASES):
        load_encoder(name)
    for file in (CONFIG_FILE, WEIGHTS_FILE, TOKENIZER_FILE):
        fetch(ENTAILMENT, file)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BOOTIE_DB", raising=False)


@pytest.fixture
def bootie():
    """Run the command, and insist on its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def parsed_sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    shutil.copytree(ROOT / "corpora", folder / "corpora")
    seeds = ROOT / "seeds/people.txt"
    with Project.init(folder / "patterns.db", seeds=seeds, corpus=folder / "corpora") as project:
        # The encoder's reading is kept, so that each test need not wait for it.
        loaded = project._task.loaded
        loaded.scored()
        with project.db.atomic():
            loaded.save_vectors()
    return folder


@pytest.fixture
def sample(parsed_sample):
    """Put the sample corpus and seeds here, with a project made from people.txt."""
    shutil.copytree(parsed_sample, ".", dirs_exist_ok=True)
    shutil.copytree(ROOT / "seeds", "seeds")


@pytest.fixture(scope="session")
def trained_sample(parsed_sample, tmp_path_factory):
    folder = shutil.copytree(parsed_sample, tmp_path_factory.mktemp("trained") / "sample")
    with Project(folder / "patterns.db") as project:
        project.add(seeds=ROOT / "seeds")
        project.iterate(10)
        project.train()
    return folder


@pytest.fixture
def trained(trained_sample):
    """Put the sample here, with a project that has all three labels and a tagger."""
    shutil.copytree(trained_sample, ".", dirs_exist_ok=True)


@pytest.fixture
def small(bootie):
    """Make a project from one text, with seeds by label."""

    def make(text, *options, status=0, **seeds):
        write("corpora/a.txt", text)
        for label, lines in seeds.items():
            options += ("--seeds", write(f"{label}.txt", "\n".join(lines)))
        return bootie("init", *options, status=status)

    return make


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows(sql, *parameters, db="patterns.db"):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute(sql, parameters).fetchall()


def column(sql, *parameters, db="patterns.db"):
    return [row[0] for row in rows(sql, *parameters, db=db)]


def mentioned():
    """Return the text of every mention, cut from its document by its offsets."""
    return column(
        "select substr(text, start_char + 1, end_char - start_char)"
        " from mentions join documents on id = document order by document, start_char"
    )


def spans_in(text, **options):
    with Project() as project:
        return next(project.tag(texts=[text], **options)).spans


def tagged(text, **options):
    return [(span.text, span.label) for span in spans_in(text, **options)]


def record(marked):
    """Turn "[Ada|people] left." into a line of gold."""
    text, spans = "", []
    for plain, words, label in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)\])?", marked):
        text += plain + words
        if words:
            spans.append({"start": len(text) - len(words), "end": len(text), "label": label})
    return json.dumps({"text": text, "spans": spans})


def state(db="patterns.db"):
    return {view: sorted(rows(f"select * from {view}", db=db), key=repr) for view in VIEWS}
