"""A corpus that is searched in parts, and learned from a sample. Both are made small here."""

import gc
import json
import tracemalloc
from functools import partial
from itertools import cycle
from pathlib import Path

import pytest
from conftest import QUICK, column, rows, state, tagged, write

from bootie import Project, listening
from bootie.index import mentions
from bootie.text import parse

TOWNS = [
    f"{start}{end}" for start in ("Ash", "Bel", "Cor", "Dun") for end in ("ford", "wick", "by")
]
RARE = "Zennor"


def travels(name="travels.jsonl", documents=240):
    """Each town is in a twelfth of the documents, and one other is in just one."""
    texts = [
        f"Trip {n // 60} {n % 60}: the mayor of {town} spoke. Then Ada Reed flew to {town}."
        for n, town in zip(range(documents), cycle(TOWNS))
    ]
    texts.append(f"A boat sailed past {RARE} and the Bank of Ashford.")
    return write(name, "\n".join(json.dumps({"text": text}) for text in texts))


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr(parse, "BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(mentions, "PART_BYTES", 10_000)


@pytest.fixture
def sampled(in_parts, bootie):
    seeds = write("towns.txt", f"Ashford\nBelwick\n{RARE}")
    bootie("init", "--seeds", seeds, "--corpus", travels(), *QUICK, "--workers", 1)
    return bootie("iterate", "--sample", 1000, "--per-iteration", 3, "--workers", 1)


def counts(db="patterns.db"):
    return dict(rows("select term, mentions from terms where status != 'rejected'", db=db))


def test_parts_give_the_mentions_that_the_whole_does(bootie, request):
    init = ("init", "--seeds", write("towns.txt", "Ashford\nBank of Ashford\nAshfort"), *QUICK)
    whole = bootie(*init, "--corpus", travels(), "--db", "whole.db")
    request.getfixturevalue("in_parts")

    parts = bootie(*init, "--corpus", travels())

    assert len(column("select distinct batch from mention_spans")) > 5
    assert state() == state("whole.db")
    assert counts() == {"Ashford": 40, "Bank of Ashford": 1, "Ashfort": 0}
    assert '"Ashfort" (the corpus has "Ashford"' in parts.stderr
    assert parts.stderr == whole.stderr


def test_terms_learned_from_a_sample_have_all_their_mentions(sampled, bootie):
    promoted = column("select term from terms where status = 'promoted'")

    assert "Using a sample of 1," in sampled.stderr
    assert "Learning uses a sample" in bootie("status").stdout
    assert len(promoted) == 3
    assert [counts()[term] for term in promoted] == [40] * 3


def test_the_sample_has_a_rare_seed_for_as_long_as_it_is_one(sampled):
    def is_sampled(term):
        return project.search(term, in_sample=True).total > 0

    with Project() as project:
        rare = next(trip for n in range(60) if not is_sampled(trip := f"Trip 2 {n}"))
        project.add(rare, workers=1)
        assert is_sampled(rare)
        project.undo()
        assert not is_sampled(rare)


def test_search_reads_the_whole_corpus(sampled):
    with Project() as project:
        found = project.search("flew to [X]", limit=14)
        assert project.search("Corbi").near_spellings == ["Corby"]

    assert found.total == 240
    assert sorted(found.terms) == [(town, 20) for town in sorted(TOWNS)]
    assert sorted(mention.parts[1] for mention in found.mentions[:12]) == sorted(TOWNS)
    assert len(found.mentions) == 14


def test_decisions_and_new_text_reach_beyond_the_sample(sampled, bootie):
    bootie("accept", "Bank of Ashford")
    assert counts()["Ashford"] == 40
    bootie("undo")
    assert counts()["Ashford"] == 41

    bootie("add", "--corpus", write("more.txt", "We left Ashford for Belwick."))
    assert (counts()["Ashford"], counts()["Belwick"]) == (42, 41)
    bootie("remove", "--corpus", "more.txt")
    bootie("rewind", 0)

    assert counts() == {"Ashford": 41, "Belwick": 40, RARE: 1}
    assert rows("select count(*) from mention_spans") == [(82,)]


def test_an_interrupted_run_is_caught_up_by_the_next(sampled, bootie):
    def interrupt(iteration):
        raise KeyboardInterrupt

    Path("whole.db").write_bytes(Path("patterns.db").read_bytes())
    bootie("iterate", "-n", 2, "--per-iteration", 2, "--db", "whole.db")
    with Project() as project, pytest.raises(KeyboardInterrupt):
        project.iterate(2, per_iteration=2, on_iteration=interrupt)
    assert 0 < min(column("select mentions from terms where iteration = 2")) < 40

    bootie("iterate", "--per-iteration", 2)

    assert state() == state("whole.db")


def test_a_term_is_not_withdrawn_because_the_sample_lacks_it(sampled, bootie):
    held = set(counts())

    bootie("iterate", "--sample", 1, "--method", "basilisk")

    assert held <= set(column("select term from terms where status != 'withdrawn'"))


def test_a_term_is_withdrawn_when_the_whole_corpus_lacks_it(sampled, bootie):
    term = column("select term from terms where status = 'promoted'")[0]
    with Project() as project:
        project.remove(documents=column("select document from mentions where term = ?", term))

    bootie("iterate", "--workers", 1)

    assert column("select status from terms where term = ?", term) == ["withdrawn"]


def test_pairs_are_stated_beyond_the_sample(in_parts, bootie):
    seeds = write("visits.txt", "Ada Reed\tAshford\nAda Reed\tBelwick\n[X] flew to [Y]")
    bootie("init", "--seeds", seeds, "--corpus", travels(), *QUICK, "--workers", 1)

    bootie("iterate", "--sample", 1000, "--per-iteration", 2)
    bootie("add", "--corpus", write("more.txt", "Then Ada Reed flew to Ashford."))

    assert rows("select status, mentions from pairs where iteration = 1") == [("promoted", 20)] * 2
    assert column("select mentions from pairs where iteration = 0") == [21, 20]
    with Project() as project:
        assert project.search("Ada Reed -> Corby").terms == [("Ada Reed → Corby", 20)]


def test_an_interrupted_iteration_can_be_rewound(in_parts, bootie):
    bootie("init", "--seeds", write("t.txt", "Ashford\nBelwick"), "--corpus", travels(), *QUICK)
    with Project() as project:
        project.iterate(settle=False)
        project.rewind(0)

    assert rows("select count(*) from mention_spans") == [(81,)]


def test_a_seed_pair_is_not_stated_wherever_its_terms_meet(in_parts, bootie):
    texts = [
        "Ada Reed flew to Ashford.",
        *(f"Ada Reed hated Ashford {n} times." for n in range(400)),
    ]
    corpus = write("c.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    seeds = write("visits.txt", "Ada Reed\tAshford\n[X] flew to [Y]")

    bootie("init", "--seeds", seeds, "--corpus", corpus, *QUICK, "--workers", 1)

    assert column("select sentence from pair_mentions") == texts[:1]
    bootie("remove", "--document", "c.jsonl:1")
    assert sorted(column("select sentence from pair_mentions")) == sorted(texts[1:])


def test_a_run_that_fails_keeps_no_sample(in_parts, bootie):
    bootie("init", "--corpus", travels(), *QUICK, "--workers", 1)

    bootie("iterate", "--sample", 5, "--workers", 1, status=1)

    assert "sample" not in bootie("status").stdout


def test_init_needs_no_more_memory_for_more_text(in_parts, request):
    # numpy leaves a little cyclic garbage for each array that it loads, which would be counted.
    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(100)

    def peak(documents):
        corpus, options = travels(documents=documents), {"model": "blank:en", "encoder": "none"}
        tracemalloc.start()
        Project.init(seeds={"a": [RARE]}, corpus=corpus, workers=1, force=True, **options).close()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(100)  # What is loaded once is loaded now.

    assert peak(2400) < 1.5 * peak(300)


def test_the_search_for_mentions_says_how_far_it_is(sampled):
    heard = []
    with Project() as project, listening(lambda *report: heard.append(report)):
        project.accept("mayor")

    assert len(heard) > 3
    assert heard == [("Finding mentions", done, len(heard) - 1) for done in range(len(heard))]


def test_a_tagger_trains_on_a_sample_of_one_long_document(in_parts, bootie):
    text = "\n".join(json.loads(line)["text"] for line in travels().read_text().splitlines())
    seeds = write("towns.txt", "Ashford\nBelwick")
    bootie("init", "--seeds", seeds, "--corpus", write("a.txt", text), *QUICK, "--workers", 1)
    bootie("iterate", "--sample", 1000, "--workers", 1)

    assert 500 < int(bootie("train").stdout.split()[5].replace(",", "")) < 1100
    assert ("Yarby", "towns") in tagged("Then Ada Reed flew to Yarby.")


def test_only_terms_are_sampled(small, bootie):
    small("Ada left.", "--task", "topics", *QUICK, a=["Ada"], b=["left"])

    assert "Leave out --sample" in bootie("iterate", "--sample", 9, status=1).stderr
