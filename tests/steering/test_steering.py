import json
import re

import pytest
from conftest import column, rows, state, write

from bootie import Project
from bootie.tasks.terms.agreement import probabilities

pytestmark = pytest.mark.usefixtures("sample")


def standing(term):
    return rows("select label, status from terms where term = ?", term)


def first_find():
    return column("select term from terms where label = 'people' and status = 'promoted'")[0]


def test_a_rejection_outlasts_a_rewind_until_it_is_undone(bootie):
    bootie("iterate")
    before, term = state(), first_find()

    bootie("reject", term.lower())
    assert standing(term) == [("people", "rejected")]
    assert term not in column("select term from mentions")
    assert f'Undone: rejected "{term}"' in bootie("undo").stdout
    assert state() == before

    bootie("reject", term)
    bootie("rewind", 0)
    bootie("iterate", "-n", 2)
    assert standing(term) == [("people", "rejected")]


def test_a_rejected_pattern_supports_nothing(bootie):
    bootie("iterate", "-n", 2)
    pattern = column("select pattern from evidence where pattern != '[X] was hired'")[0]
    bootie("rewind", 0)

    bootie("reject", "--", pattern)
    bootie("iterate", "-n", 2)

    assert pattern not in column("select pattern from evidence")


def test_accepting_what_was_never_promoted(bootie):
    bootie("accept", "Philippa Stoat", "[x] told reporters")

    assert standing("Philippa Stoat") == [("people", "accepted")]
    assert "Philippa Stoat" in column("select term from mentions")
    assert column("select pattern from patterns where status = 'accepted'") == [
        "[X] told reporters"
    ]


def test_accepting_under_another_label_moves_a_term(bootie):
    bootie("add", "--seeds", "places.txt")
    bootie("iterate")
    term = first_find()

    bootie("accept", term, "--label", "Places")

    assert standing(term) == [("people", "withdrawn"), ("places", "accepted")]
    assert "--label" in bootie("accept", "Acme", status=1).stderr
    assert 'no label "towns"' in bootie("accept", "Acme", "--label", "towns", status=1).stderr


def test_undo_takes_a_term_back_from_a_rival(bootie):
    bootie("add", "Idris Maalouk", "--label", "chiefs", status=1)
    bootie("add", "Emeka Lathbury", "Henrik Aaltomaa", "--label", "staff")
    bootie("add", "Stellan Mbeke", "--label", "people")
    bootie("remove", "[X] was hired")
    bootie("reject", "Stellan Mbeke")
    bootie("iterate", "--method", "basilisk")
    assert ("staff", "promoted") in standing("Stellan Mbeke")

    bootie("undo")

    assert standing("Stellan Mbeke") == [("people", "seed"), ("staff", "withdrawn")]


def test_seeds_come_and_go(bootie):
    before = state()

    bootie("add", "Philippa Stoat")
    assert standing("Philippa Stoat") == [("people", "seed")]
    bootie("remove", "philippa stoat")

    assert state() == before
    assert "not a seed" in bootie("remove", "Philippa Stoat", status=1).stderr


def test_there_is_nothing_to_undo_or_rewind_in_a_new_project(bootie):
    assert "no decision to undo" in bootie("undo", status=1).stderr
    assert "from 0 to 0" in bootie("rewind", 3, status=1).stderr


def test_why_leads_every_find_back_to_a_seed(bootie):
    bootie("iterate", "-n", 4)

    for text in column("select term from terms union select pattern from patterns"):
        (chain,) = json.loads(bootie("why", text, "--json").stdout)["chains"]
        assert chain[-1]["status"] == "seed", text


def test_why_reads_as_an_explanation(bootie):
    bootie("iterate", "--method", "basilisk")

    text = bootie("why", "stellan mbeke").stdout

    assert text.startswith('"Stellan Mbeke" was promoted to people in iteration 1, scoring')
    assert "[Stellan Mbeke] was hired" in text
    assert 'The pattern "[X] was hired" is a seed for people' in text


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Stellan Mbeki", 'Near spellings: "Stellan Mbeke"'),
        ("Stellan Mbeke", "now scores it"),
        ("was hired", "None of its mentions is like the seeds"),
        ("[X] said", "It extracts"),
    ],
)
def test_why_not(bootie, text, reason):
    result = bootie("why", text)

    assert result.stdout.startswith(f'"{text}" has not been promoted.')
    assert reason in result.stdout


def test_a_label_in_another_case_is_the_same_label(bootie):
    bootie("add", "Philippa Stoat", "--label", "People")

    assert standing("Philippa Stoat") == [("people", "seed")]


def test_a_term_that_moves_to_a_rival_leaves_no_trace_after_a_rewind(bootie):
    bootie("iterate", "-n", 2)
    term = first_find()
    bootie("add", term, "--label", "others")
    assert standing(term) == [("others", "seed"), ("people", "withdrawn")]
    bootie("undo")
    assert standing(term) == [("people", "promoted")]

    bootie("add", term, "--label", "others")
    bootie("rewind", 0)
    bootie("iterate", "-n", 2)

    bootie("init", "--seeds", "people.txt", "--seeds", write("others.txt", term), "--db", "new.db")
    bootie("iterate", "-n", 2, "--db", "new.db")
    assert state() == state("new.db")


def test_no_rejection_raises_another_terms_score():
    with Project() as project:
        project.add(seeds="seeds")

        def scores():
            loaded = project._task.loaded
            terms, lexicon = loaded.scored(), loaded.lexicon("agreement")
            return probabilities(terms, lexicon)[1, : loaded.corpus.size]

        for term in ("Tallyfinch Software", "Tevita Falemoa", "Monday", "Skerrow"):
            before = scores()
            project.reject(term, label="people")
            assert not (scores() > before + 1e-6).any()
            assert (scores() < before).any()


def test_a_stop_names_what_holds_a_good_candidate_back(bootie):
    with Project() as project:
        project.add(seeds="seeds")
        stop = project.iterate(until_done=True).stop

        for miss in stop.nearest_misses:
            why_not = " ".join(project.why(miss.text).why_not)
            needed = re.search(rf"For {miss.label}, .*? promotes from (0\.\d+)", why_not)
            assert miss.obstacle in why_not
            assert miss.obstacle or miss.score < float(needed[1]) + 0.005


def test_the_method_that_ran_is_the_one_recorded(bootie):
    result = bootie("iterate", "-n", 2, "--method", "snowball")

    assert result.stderr.count("so agreement runs") == 1
    assert column("select method from iterations") == ["agreement"] * 2


def test_remove_does_not_lift_a_rejection(bootie):
    bootie("reject", "January")

    assert "not a seed" in bootie("remove", "January", status=1).stderr


def test_a_mistyped_decision_is_pointed_out(bootie):
    assert 'the corpus has "January"' in bootie("reject", "Januray").stderr


def test_exported_terms_can_seed_another_project(bootie):
    bootie("add", "@acme")
    bootie("reject", "January")
    table = write("terms.csv", bootie("terms", "--csv").stdout)

    bootie("init", "--force", "--seeds", table, "--model", "blank:en")

    assert standing("@acme") == [("people", "seed")]
    assert standing("January") == [("people", "rejected")]
    assert "needs a parser" in bootie("search", "[X] <subject of> said").stderr
