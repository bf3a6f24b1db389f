"""Awkward seeds have the same right result in every task that takes seeds."""

from pathlib import Path
from typing import NamedTuple

import pytest
from conftest import QUICK, column, rows, write

TEXT = [
    "Ada Reed left Oslo for the river bank.",
    "Bo Lin left Rome for the river bank.",
    "Cy Moor joined Acme and got a bank loan.",
    "Di Park joined Orvane and got a bank loan.",
]


class Task(NamedTuple):
    options: tuple[str, ...]
    seed: str
    rival: str
    misspelled: str


TASKS = {
    "terms": Task((), "Oslo", "Acme", "Romme"),
    "relations": Task((), "Ada Reed\tOslo", "Cy Moor\tAcme", "Bo Lin\tRomme"),
    "topics": Task(("--task", "topics"), "river", "loan", "Romme"),
    "senses": Task(("--task", "senses", "--word", "bank"), "river", "loan", "Romme"),
}
SEEDS = """
    select term, label, mentions from terms where status = 'seed'
    union select head || char(9) || tail, label, mentions from pairs where status = 'seed'
"""


@pytest.fixture(params=TASKS.values(), ids=TASKS)
def task(request):
    return request.param


@pytest.fixture
def init(task, bootie):
    for number, text in enumerate(TEXT):
        write(f"corpora/{number}.txt", text)

    def run(files, status=0):
        for name, content in files.items():
            write(f"seeds/{name}.txt", content)
        return bootie("init", "--seeds", "seeds", *task.options, *QUICK, "--force", status=status)

    return run


def test_an_untidy_file_is_as_the_clean_one(task, init):
    init({"Far Places": task.seed, "work": task.rival})
    clean = rows(SEEDS)

    init({"Far Places": f"\ufeff {task.seed} \r\n\r\n{task.seed}\r\n"})

    assert rows(SEEDS) == clean
    assert (task.seed, "Far Places") in [row[:2] for row in clean]


def test_a_missing_seed_is_named_with_near_spellings_and_kept(task, init, bootie):
    notice = init({"trips": f"{task.seed}\n{task.misspelled}", "work": task.rival}).stderr

    bootie("add", "--corpus", write("more.txt", "Bo Lin left Romme for the bank."))

    assert "trips.txt, line 2" in notice
    assert 'the corpus has "rome"' in notice.lower()
    assert (task.misspelled, "trips", 1) in rows(SEEDS)


def test_no_seed_in_the_corpus_leaves_no_project(task, init):
    assert "No seed is in the corpus" in init({"trips": task.misspelled}, status=1).stderr
    assert not Path("patterns.db").exists()


def test_a_seed_under_two_labels_names_both_places(task, init):
    error = init({"a": task.seed, "b": f"{task.rival}\n{task.seed}"}, status=1).stderr

    assert "a.txt, line 1 and seeds/b.txt, line 2" in error


def test_one_seed_of_one_label_is_enough(task, init, bootie):
    init({"trips": task.seed})

    bootie("iterate")

    found = "select term from terms union select tail from pairs"
    labelled = column("select document from document_labels where label = 'trips'")
    assert "Rome" in column(found) or sorted(labelled) == ["corpora/0.txt", "corpora/1.txt"]


def test_ten_thousand_seeds(task, init, bootie):
    more = (f"{task.seed} No{number}" for number in range(10_000))

    notice = init({"trips": "\n".join([task.seed, *more]), "work": task.rival}).stderr
    bootie("iterate")

    assert "and 9,980 more" in notice
    assert len(rows(SEEDS)) == 10_002
