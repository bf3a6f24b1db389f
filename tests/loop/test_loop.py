import json
import math
import shutil
from pathlib import Path

import pytest
from conftest import column, rows, state, write

from bootie import Project
from bootie.tasks.base import specs

HIRED = {"Barnaby Quillfeather", "Emeka Lathbury", "Stellan Mbeke", "Henrik Aaltomaa"}
PROMOTED = "select term from terms where status = 'promoted'"

every_method = pytest.mark.parametrize("method", specs()["terms"].methods)


@every_method
def test_every_promotion_has_evidence_and_mentions(sample, bootie, method):
    bootie("add", "--seeds", "companies.txt", "--seeds", "places.txt")

    bootie("iterate", "-n", 4, "--per-iteration", 3, "--method", method)

    promoted = set(column(PROMOTED))
    assert len(promoted) >= 12
    assert promoted <= set(column("select term from evidence"))
    assert promoted <= set(column("select term from evidence_sentences"))
    assert promoted <= set(column("select term from mentions where instr(sentence, term)"))
    assert max(column("select count(*) from terms where iteration group by label, iteration")) <= 3
    assert len(promoted) == len(column(PROMOTED))
    ran = "agreement" if method in ("strict", "snowball", "breds") else method
    assert rows("select iteration, method from iterations") == [(n, ran) for n in (1, 2, 3, 4)]


@every_method
def test_a_resumed_or_rewound_run_repeats_exactly(sample, bootie, method):
    shutil.copy("patterns.db", "whole.db")
    options = ("--per-iteration", 3, "--method", method)
    bootie("iterate", "-n", 5, *options, "--db", "whole.db")

    bootie("iterate", "-n", 2, *options)
    bootie("why", "Thornmouth")
    bootie("iterate", "-n", 3, *options)
    assert state() == state("whole.db")

    bootie("rewind", 1)
    assert max(column("select iteration from terms")) == 1
    bootie("iterate", "-n", 4, *options)
    assert state() == state("whole.db")
    assert column("select count(*) from iteration_log") == [9]


# Yarowsky's plain threshold takes more examples than one seed has here.
@pytest.mark.parametrize("method", sorted(set(specs()["terms"].methods) - {"yarowsky"}))
@pytest.mark.parametrize("seed", ["[X] was hired", "Stellan Mbeke"])
def test_one_pattern_or_one_term_is_enough(sample, bootie, method, seed):
    bootie("remove", "--seeds", "people.txt")
    bootie("add", seed, "--label", "staff")

    bootie("iterate", "-n", 3, "--method", method)

    assert len(HIRED & set(column(PROMOTED))) >= 2


def test_basilisk_against_a_case_worked_by_hand(small, bootie):
    text = "\n".join(f"Hire {name}" for name in ("Ada", "Bea", "Cal", "Dee"))
    small(text.replace("Hire", "hire"), "--model", "blank:en", people=["Ada", "Bea"])

    bootie("iterate", "--method", "basilisk")

    # Every pattern extracts the four names, two of them known: RlogF is 2/4 * log2(2).
    assert rows("select score from patterns where pattern = 'hire [X]'") == [(0.5,)]
    assert column("select score from terms where iteration") == [round(math.log2(3), 4)] * 2


def test_meta_bootstrapping_keeps_none_of_its_provisional_terms(sample, bootie):
    bootie("iterate", "-n", 2, "--per-iteration", 2, "--method", "meta-bootstrapping")

    assert len(column(PROMOTED)) == 4


def test_repetition_alone_changes_nothing(sample, bootie):
    shutil.copy("patterns.db", "once.db")
    story = sorted(Path("corpora").iterdir())[0].read_text(encoding="utf-8")
    copies = write("copies.jsonl", "\n".join([json.dumps({"text": story})] * 5))
    bootie("add", "--corpus", copies)

    bootie("iterate", "-n", 3)
    bootie("iterate", "-n", 3, "--db", "once.db")

    found = "select term, iteration, score from terms"
    assert rows(found) == rows(found, db="once.db")


def test_the_loop_says_why_it_stops_and_asking_again_changes_nothing(small, bootie):
    small("Ada was hired.\nBea was hired.", people=["Ada"])

    result = bootie("iterate", "-n", 5, "--method", "basilisk")
    before = state()
    bootie("iterate", "--method", "basilisk")

    assert "Stopped: the patterns around the known terms extract nothing new" in result.stdout
    assert rows("select iteration, stop_reason is not null from iterations") == [(1, 1)]
    assert state() == before


def test_a_term_that_rivals_claim_equally_is_a_near_miss(small, bootie):
    text = (
        "we met Ada here\nwe met Acme here\nwe met Bea here\nhire Ada\nhire Bea\nsue Acme\nsue Bea"
    )
    small(text, "--model", "blank:en", people=["Ada"], firms=["Acme"])

    result = bootie("iterate", "--method", "basilisk")

    assert "Nearest misses for people: Bea (0.00)" in result.stdout
    assert column(PROMOTED) == []


def test_settings_are_recorded(sample, bootie):
    bootie("iterate", "--per-iteration", 4)

    settings = json.loads(column("select settings from iterations")[0])
    assert settings["per_iteration"] == 4
    assert (settings["model"], settings["model_version"]) == ("en_core_web_sm", "3.8.0")


def test_a_project_needs_neither_its_corpus_nor_its_folder(sample, bootie):
    write("elsewhere/moved.db", Path("patterns.db").read_bytes())
    shutil.rmtree("corpora")

    bootie("iterate", "--db", "elsewhere/moved.db")

    assert HIRED & set(column(PROMOTED, db="elsewhere/moved.db"))


def test_two_projects_in_one_process_are_independent(sample):
    places = {"places": ["Thornmouth", "Dunmarrow", "based in [X]"]}
    with Project() as first, Project.init("places.db", seeds=places) as second:
        first.iterate()
        run = second.iterate(2, per_iteration=2)

        assert [iteration.number for iteration in run.iterations] == [1, 2]
        assert {row["label"] for row in first.terms()} == {"people"}
        assert {row["label"] for row in second.terms()} == {"places"}


def test_an_open_project_sees_what_another_did(sample):
    shutil.copy("patterns.db", "alone.db")
    with Project() as first, Project() as second, Project("alone.db") as alone:
        for project in (first, second, first):
            project.iterate()
        alone.iterate(3)

    assert state() == state("alone.db")


def test_an_open_project_sees_the_text_of_one_that_replaces_it(small):
    small("Ada left.", "--model", "blank:en", people=["Ada"])
    with Project() as project:
        assert project.search("Bo").total == 0
        small("Ada met Bo.", "--model", "blank:en", "--force", people=["Ada"])

        assert project.search("Bo").total == 1
