import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import column, rows, state, write

from bootie import Project
from bootie.tasks.terms.agreement import PROMOTE_FROM

pytestmark = pytest.mark.usefixtures("sample")

COMPANY_WORDS = "Turbines|Freight|Appliances|Medical|Glassworks|Software|Securities|Capital|Bank"
NOT_PEOPLE = re.compile(f"{COMPANY_WORDS}|day$|Thornmouth|Dunmarrow|Sallowen|^[a-z ]+$")


def promoted(label="people"):
    return column("select term from terms where status = 'promoted' and label = ?", label)


def test_one_label_finds_the_people_and_then_stops(bootie):
    result = bootie("iterate", "-n", 10)

    people = promoted()
    assert len(people) >= 35
    assert len([term for term in people if NOT_PEOPLE.search(term)]) <= len(people) / 20
    assert {"Joaquim da Selvera", "Mei-Lin Carraway", "Declan O'Farrity"} <= set(people)
    assert len(set(column("select iteration from patterns where status = 'promoted'"))) >= 3
    assert "used up" in result.stdout
    assert "Nearest misses for people" in result.stdout
    assert all(PROMOTE_FROM <= score <= 1 for score in column("select score from terms"))


def test_until_done_leaves_nothing_to_find(bootie):
    bootie("add", "--seeds", "seeds")

    assert "places: used up" in bootie("iterate", "--until-done").stdout

    assert bootie("iterate").stdout.startswith("0 iterations")
    assert len(promoted("companies")) >= 8
    assert not set(promoted("companies")) & {"Henrik Aaltomaa", "Oxenhythe"}
    assert {"Oxenhythe", "Quillhaven"} <= set(promoted("places"))


def test_why_counts_the_mentions_that_fit_and_names_the_nearest_seed(bootie):
    bootie("iterate", "-n", 3)

    explanation = bootie("why", "Tevita Falemoa").stdout

    assert "It occurs 4 times, and in 4 of them it reads like the seeds." in explanation
    assert re.search(r'it is most like "(.*)".\n\n"\1" is a seed', explanation)


def test_a_terms_score_does_not_depend_on_what_was_found_before_it(bootie):
    shutil.copy("patterns.db", "at-once.db")

    bootie("iterate", "-n", 6, "--per-iteration", 5)
    bootie("iterate", "--per-iteration", 30, "--db", "at-once.db")

    scores = "select term, score from terms order by 1"
    assert rows(scores) == rows(scores, db="at-once.db")


def test_no_promoted_pattern_has_a_name_in_it(bootie):
    bootie("add", "--seeds", "seeds")
    bootie("iterate", "--until-done")

    names = {word.lower() for term in promoted() + promoted("places") for word in term.split()}
    patterns = column("select pattern from patterns where status = 'promoted'")

    assert len(patterns) > 20
    assert [text for text in patterns if names & set(re.findall("[a-z]{4,}", text))] == []


def test_a_bad_seed_does_no_harm_and_is_pointed_out(bootie):
    bootie("add", "Thornmouth")

    bootie("iterate", "-n", 4)

    assert [term for term in promoted() if NOT_PEOPLE.search(term)] == []
    doubted = json.loads(bootie("status", "--json").stdout)["doubted_seeds"]
    assert [seed["term"] for seed in doubted] == ["Thornmouth"]
    assert '"Thornmouth" under people' in bootie("status").stdout


def test_a_term_that_later_evidence_contradicts_is_withdrawn_on_the_record(bootie):
    bootie("iterate", "-n", 7, "--method", "basilisk")
    bootie("add", "--seeds", "companies.txt")
    stray = "Ketterly Securities"
    assert stray in promoted()
    news = f"Shares in {stray} rose. {stray} reported a loss. The chief executive of {stray} left."
    bootie("add", "--corpus", write("later.txt", news))

    result = bootie("iterate", "-n", 2)

    assert stray not in promoted()
    assert stray in promoted("companies")
    assert "withdrawn:" in result.stdout
    assert "was withdrawn from people in iteration" in bootie("why", stray).stdout
    bootie("rewind", 7)
    assert stray in promoted()


def test_negative_seeds_lower_the_scores_of_their_like(bootie):
    def score(term):
        return float(re.search(r"scores it ([\d.]+\d)", bootie("why", term).stdout)[1])

    before = score("Fennick Glassworks"), score("Henrik Aaltomaa")

    bootie("add", "!Orvane Turbines", "!Brinewell Seafoods", "!Skerrow Cement")

    assert score("Fennick Glassworks") < before[0]
    assert score("Henrik Aaltomaa") > 0.5


def test_stored_states_change_no_result_and_leave_with_their_document(bootie):
    seeds = write("people.txt", "Tevita Falemoa")
    files = (
        "--corpus",
        "corpora/kelp-farm-venture.txt",
        "--corpus",
        "corpora/storm-damage-bill.txt",
    )
    bootie("init", "--force", "--seeds", seeds, *files)
    kept = column("select count(*) from states")[0]
    bootie("init", "--seeds", seeds, *files, "--db", "cold.db")

    bootie("iterate")
    bootie("iterate", "--db", "cold.db")

    assert state() == state("cold.db")
    assert column("select count(*) from states", db="cold.db") == [kept]
    bootie("remove", *files[:2])
    assert 0 < column("select count(*) from states")[0] < kept


def test_the_encoder_reads_within_its_budget_and_always_the_seeds(bootie, monkeypatch):
    monkeypatch.setattr("bootie.tasks.terms.lexicon.READ_TOKENS", 300)
    monkeypatch.setattr("bootie.tasks.terms.scored.PROMISING_TOKENS", 300)
    bootie("init", "--seeds", "people.txt", "--db", "new.db")

    bootie("iterate", "--db", "new.db")

    tokens = column("select sum(length(states)) / 384 from states", db="new.db")[0]
    assert 600 < tokens < 3000
    assert len(column("select term from terms where status = 'promoted'", db="new.db")) == 10


@pytest.mark.parametrize("model", ["en_core_web_sm", "blank:en"])
def test_without_an_encoder(bootie, model):
    bootie("init", "--force", "--seeds", "people.txt", "--encoder", "none", "--model", model)

    bootie("iterate", "-n", 3)

    assert len([term for term in promoted() if not NOT_PEOPLE.search(term)]) >= 25
    assert rows("select count(*) from states") == [(0,)]


def test_a_named_encoder_is_never_substituted_but_the_default_may_be(bootie, monkeypatch):
    Path("empty").mkdir()
    init = ("init", "--force", "--model", "blank:en")
    assert "cannot be loaded" in bootie(*init, "--encoder", "empty", status=1).stderr

    monkeypatch.setattr("bootie.tasks.terms.spec.ENGLISH", "empty")

    assert "has none" in bootie(*init).stderr
    assert "encoder none" in bootie("status").stdout


def test_an_abbreviation_follows_its_long_form(bootie):
    ills = ["renal failure", "heart failure", "myocardial infarction", "atrial fibrillation"]
    frames = ["The patient developed {} in May.", "She died of {}.", "A drug can cause {}."]
    lines = [frame.format(ill) for ill in ills for frame in frames]
    lines += ["He had atrial fibrillation (AF) twice.", "She died of AF.", "She lived in the UK."]
    seeds = write("ills.txt", "\n".join(ills[:2]))
    bootie("init", "--force", "--seeds", seeds, "--corpus", write("a.txt", "\n".join(lines)))

    bootie("iterate", "-n", 3)

    assert {"myocardial infarction", "atrial fibrillation", "AF"} <= set(promoted("ills"))
    assert not {"UK", "failure", "infarction"} & set(promoted("ills"))


def test_another_language(bootie):
    cities = ["Berlín", "Madrid", "Lisboa", "Roma", "Viena", "Praga"]
    people = ["Ana Ruiz", "Luis Mora", "Eva Soto", "Juan Vega", "Rosa Gil", "Iván Paz"]
    frames = ["Ayer {0} viajó a {1}.", "Según {0}, el alcalde de {1} dimitió."]
    text = "\n".join(f.format(*pair) for f in frames for pair in zip(people, cities, strict=True))
    inputs = ("--seeds", write("ciudades.txt", "Berlín\nMadrid"), "--corpus", write("a.txt", text))
    bootie("init", "--force", "--language", "es", *inputs)
    assert "blank:es, encoder google-bert/bert-base-multilingual-cased" in bootie("status").stdout

    bootie("iterate", "-n", 3)

    assert set(promoted("ciudades")) == set(cities[2:])


def test_withdrawals_are_kept_when_nothing_is_left_to_promote(bootie):
    bootie("iterate", "--until-done")
    bootie("iterate", "--until-done", "--method", "basilisk")

    with Project() as project:
        run = project.iterate(until_done=True)

    last = run.iterations[-1]
    assert last.withdrawn
    assert not last.terms
    assert not {term.text for term in last.withdrawn} & set(promoted())


def test_a_corpus_of_nothing_but_members(bootie):
    corpus = write("a.txt", "Alice was hired. Bob was hired. Carol was hired.")
    seeds = write("people.txt", "[X] was hired")
    bootie("init", "--force", "--seeds", seeds, "--corpus", corpus)

    bootie("iterate")

    assert set(promoted()) == {"Alice", "Bob", "Carol"}
