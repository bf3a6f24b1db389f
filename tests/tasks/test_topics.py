import csv
import json
import random
from pathlib import Path

import pytest
import spacy
from conftest import QUICK, ROOT, column, rows, state, write
from spacy.tokens import DocBin

from bootie import Project
from bootie.tasks.base import specs

WORDS = {
    "hockey": ["puck", "ice", "skate", "goalie", "rink", "stick", "period", "referee"],
    "baking": ["flour", "oven", "dough", "yeast", "crust", "sugar", "butter", "loaf"],
}
COMMON = ["people", "today", "really", "think", "good", "time", "week", "thing"]


def posts(size, seed):
    chance = random.Random(seed)
    for number in range(size):
        label = list(WORDS)[number % 2]
        words = chance.sample(WORDS[label], 4) + chance.sample(COMMON, 3)
        yield {"id": f"{seed}-{number}", "text": f"The {' '.join(words)}.", "label": label}


def save(name, records):
    return write(name, "\n".join(map(json.dumps, records)))


def labelled(db="patterns.db"):
    return dict(rows("select document, label from document_labels", db=db))


TRUTH = {post["id"]: post["label"] for post in posts(120, seed=0)}


@pytest.fixture
def init(bootie):
    # The corpus's own labels are wrong on purpose: they must never be read.
    save("corpora/posts.jsonl", (post | {"label": "hockey"} for post in posts(120, seed=0)))
    save("gold.jsonl", posts(40, seed=1))
    write("seeds/hockey.txt", "Puck")
    write("seeds/baking.txt", "flour")

    def run(*options, seeds="seeds", status=0):
        return bootie("init", "--task", "topics", "--seeds", seeds, *QUICK, *options, status=status)

    return run


def test_one_keyword_each_labels_every_document_and_finds_the_other_keywords(bootie, init):
    init()

    output = bootie("iterate", "-n", 5).stdout

    assert "Iteration 1: 120 new labels" in output
    assert "found 14 keywords. Stopped: no other keyword" in output
    assert labelled() == TRUTH
    assert set(column("select lower(term) from terms where label = 'hockey'")) == set(
        WORDS["hockey"]
    )
    assert column("select count(*) from terms where mentions = 0") == [0]
    assert rows("select pattern from evidence where term = 'ice'") == [("Puck",)]
    assert "hockey      1      7        60" in bootie("status").stdout


@pytest.mark.parametrize("method", specs()["topics"].methods)
def test_every_method_works_through_the_same_commands(bootie, init, method):
    init()

    bootie("iterate", "-n", 2, "--per-iteration", 2, "--method", method)

    assert json.loads(bootie("evaluate", "gold.jsonl", "--json").stdout)["overall"]["recall"] >= 0.9
    assert set(column("select method from iterations")) == {method}


def test_why_leads_from_a_document_or_keyword_to_a_seed(bootie, init):
    init()
    bootie("iterate")

    document = bootie("why", "0-0").stdout

    assert document.startswith('The document "0-0" has been hockey since iteration 1')
    assert document.endswith('"Puck" is a seed for hockey (seeds/hockey.txt, line 1).\n')
    assert "were hockey. It occurs with:\n    Puck" in bootie("why", "ice").stdout
    assert "The items that have it are" in bootie("why", "today").stdout


def test_resuming_rewinding_and_order_change_nothing(bootie, init):
    init()
    bootie("iterate", "-n", 3, "--per-iteration", 2)
    whole = state(), rows("select * from document_labels order by 1")

    save("corpora/posts.jsonl", list(posts(120, seed=0))[::-1])
    init("--force")
    bootie("iterate", "-n", 2, "--per-iteration", 2)
    bootie("rewind", 1)
    bootie("iterate", "-n", 2, "--per-iteration", 2)

    assert (state(), rows("select * from document_labels order by 1")) == whole


def test_a_rejected_keyword_stays_out(bootie, init):
    init()
    bootie("reject", "ice")

    bootie("iterate", "--until-done")

    assert column("select distinct status from terms where term = 'ice'") == ["rejected"]


def test_tag_labels_new_documents_and_abstains_on_nothing_to_go_on(bootie, init):
    init()
    bootie("iterate")
    save("new.jsonl", [{"text": "A goalie on the ice."}, {"text": ""}, {"text": "Qwerty."}])

    found = list(map(json.loads, bootie("tag", "new.jsonl").stdout.splitlines()))

    assert [record["label"] for record in found] == ["hockey", None, None]
    assert found[0]["reason"] == 'it has "goalie", "ice"'


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_labelled_documents_are_seeds_whether_or_not_the_corpus_has_them(bootie, init, form):
    given = [*posts(2, seed=0), *posts(4, seed=2)]
    save("given.jsonl", given)
    write("given.csv", "\n".join(["id;Text;Label", *(";".join(p.values()) for p in given)]))
    init(seeds=f"given.{form}")
    assert len(labelled()) == 6

    bootie("iterate", "-n", 2)

    assert labelled() == TRUTH | {post["id"]: post["label"] for post in given}
    assert rows("select iteration, score from document_labels where document = '2-1'") == [(0, 1)]
    assert "is a seed for baking (given." in bootie("why", "2-1").stdout
    assert "Removed 6 seeds" in bootie("remove", "--seeds", f"given.{form}").stdout


def test_a_label_stays_with_its_text_when_rows_move(bootie, init):
    texts = [{"text": post["text"]} for post in posts(20, seed=0)]
    save("corpora/posts.jsonl", texts)
    init(seeds=save("given.jsonl", posts(2, seed=0)))
    save("corpora/posts.jsonl", texts[1:] + texts[:1])

    bootie("add", "--corpus", "corpora")

    assert labelled() == {"corpora/posts.jsonl:20": "hockey", "corpora/posts.jsonl:1": "baking"}


def test_a_document_can_be_given_another_label_by_its_id(bootie, init):
    init()
    bootie("iterate")

    bootie("accept", "0-0", "--label", "baking")

    assert labelled()["0-0"] == "baking"
    assert json.loads(bootie("tag", "corpora").stdout.splitlines()[0])["label"] == "baking"
    bootie("remove", "0-0")
    assert labelled()["0-0"] == "hockey"


@pytest.mark.parametrize("method", specs()["topics"].methods)
def test_two_documents_and_an_absent_seed_are_no_trouble(method):
    corpus = save("a.jsonl", [{"id": "a", "text": "puck ice"}, {"id": "b", "text": "flour dough"}])
    seeds = {"absent": ["zebra"], "baking": ["flour"], "hockey": ["puck"]}

    with Project.init(task="topics", seeds=seeds, corpus=corpus, encoder="none") as project:
        project.iterate(method=method)

    assert set(labelled()) == {"a", "b"}
    assert "absent" not in labelled().values()


def test_keywords_that_only_occur_together_are_too_few_examples(bootie, init):
    save("corpora/posts.jsonl", [{"text": "puck ice"}, {"text": "puck flour"}, {"text": "ice"}])
    init()

    assert 'Only "hockey" has' in bootie("iterate", "--method", "nb-em", status=1).stderr


def test_a_records_views_are_used_in_place_of_its_text(bootie, init):
    pairs = list(zip(posts(120, seed=0), posts(120, seed=3), strict=True))
    records = [
        a | {"text": f"Page {a['id']}", "views": {"page": a["text"], "links": b["text"]}}
        for a, b in pairs
    ]
    save("corpora/posts.jsonl", records)
    init(seeds=save("given.jsonl", records[:4]))

    bootie("iterate", "--method", "co-training")

    assert labelled() == TRUTH


def test_compare_ranks_the_methods_and_leaves_the_project_as_it_was(bootie, init):
    init()
    bootie("iterate")
    before = Path("patterns.db").read_bytes()

    table = bootie("evaluate", "gold.jsonl", "--compare", "--csv").stdout

    assert {row["method"] for row in csv.DictReader(table.splitlines())} == set(
        specs()["topics"].methods
    )
    assert Path("patterns.db").read_bytes() == before


def test_the_labels_are_exported(bootie, init):
    init()
    assert "bootie iterate" in bootie("export", "csv", "-o", "a.csv", status=1).stderr
    bootie("iterate")

    for form in ("csv", "jsonl", "docbin"):
        bootie("export", form, "-o", f"a.{form}")

    table = csv.DictReader(Path("a.csv").read_text().splitlines())
    docs = DocBin().from_disk("a.docbin").get_docs(spacy.blank("en").vocab)
    assert {row["document"]: row["label"] for row in table} == TRUTH
    assert {doc.user_data["id"]: max(doc.cats, key=doc.cats.get) for doc in docs} == TRUTH
    assert "all,1.0,1.0,1.0,120" in bootie("evaluate", "a.jsonl", "--csv").stdout
    assert "not a format for topics" in bootie("export", "conll", "-o", "a", status=1).stderr


def test_a_removed_document_loses_its_label(bootie, init):
    init()
    bootie("iterate")

    bootie("remove", "--document", "0-0")

    assert set(TRUTH) - set(labelled()) == {"0-0"}


def test_a_lone_label_is_told_from_the_rest(bootie, init):
    init(seeds="seeds/hockey.txt")
    bootie("iterate", "-n", 3)
    found = labelled()

    overall = json.loads(bootie("evaluate", "gold.jsonl", "--json").stdout)["overall"]
    bootie("export", "docbin", "-o", "out.spacy")
    bootie("reject", first := next(iter(found)))
    bootie("iterate")

    assert {TRUTH[document] for document in found} == {"hockey"}
    assert len(found) > len(column("select document from mentions where term = 'Puck'"))
    assert (overall["precision"], overall["gold"]) == (1, 20)
    docs = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert {doc.user_data["id"]: doc.cats["hockey"] for doc in docs} == {
        document: document in found for document in TRUTH
    }
    assert first not in labelled()
    assert 'You rejected it for "hockey"' in bootie("why", first).stdout


def test_faults_name_their_cause(bootie, init):
    clash = save("clash.jsonl", [{"id": "0-0", "text": "Another text.", "label": "hockey"}])
    assert (
        "line 1: the document has no"
        in init(seeds=save("a.jsonl", [{"text": "A."}]), status=1).stderr
    )
    assert "is a pattern" in init(seeds=write("a.txt", "the [X]"), status=1).stderr
    assert 'the corpus has "puck"' in init(seeds=write("a.txt", "pucks"), status=1).stderr
    assert "go together" in init("--word", "ice", status=1).stderr
    assert "--task topics" in bootie("init", "--seeds", clash, status=1).stderr

    init("--seeds", write("chess.txt", "pawn"), seeds="seeds/hockey.txt")
    assert 'Only "hockey" has examples' in bootie("iterate", status=1).stderr
    assert (
        'no method "basilisk" for topics'
        in bootie("iterate", "--method", "basilisk", status=1).stderr
    )
    assert "Only terms" in bootie("train", status=1).stderr


BANKS = ROOT / "samples/banks.jsonl"


@pytest.fixture
def banks():
    corpus = [BANKS, write("other.txt", "A banker was here.")]
    seeds = ROOT / "samples/senses"
    with Project.init(task="senses", word="bank", seeds=seeds, corpus=corpus) as project:
        yield project


def test_each_occurrence_gets_a_sense_even_with_no_word_in_common_with_a_seed(banks):
    banks.iterate(2)

    records = [json.loads(line) for line in BANKS.read_text().splitlines()]
    assert labelled() == {record["id"]: record["label"] for record in records}
    texts = {record["id"]: record["text"] for record in records}
    places = rows("select document, start_char, end_char from document_labels")
    assert {texts[document][start:end] for document, start, end in places} == {"bank", "banks"}


def test_exported_senses_are_seeds_for_their_own_corpus(bootie, banks):
    banks.iterate()
    bootie("export", "jsonl", "-o", "out.jsonl")

    assert "Added 12 seeds and 0 documents" in bootie("add", "--seeds", "out.jsonl").stdout
    assert rows("select count(*), max(iteration), min(score) from document_labels") == [(12, 0, 1)]


def test_start_and_end_pick_the_occurrence(bootie, banks):
    text = (
        "The bank lent us money for a mortgage."
        + " So it goes." * 20
        + " We fished from the muddy bank."
    )
    places = [{}, {"start": 4, "end": 8}, {"start": len(text) - 5, "end": len(text) - 1}]
    save("new.jsonl", ({"text": text} | place for place in places))

    both, first, last = map(json.loads, bootie("tag", "new.jsonl").stdout.splitlines())

    assert [span["label"] for span in both["spans"]] == ["money", "river"]
    assert (first["label"], last["label"], len(last["spans"])) == ("money", "river", 1)
    save("bad.jsonl", [{"text": "A bank.", "start": 50, "end": 54}])
    assert "bad.jsonl, line 1" in bootie("add", "--corpus", "bad.jsonl", status=1).stderr


def test_documents_that_no_seed_reaches_get_no_label_and_teach_nothing(bootie, init):
    chance, stars = random.Random(0), ["comet", "orbit", "nebula", "quasar", "galaxy", "eclipse"]
    texts = [f"The {' '.join(chance.sample(stars, 4))}." for _ in range(40)]
    save("corpora/stars.jsonl", ({"text": text} for text in texts))
    init("--encoder", "Xenova/all-MiniLM-L6-v2")

    bootie("iterate", "-n", 5)

    assert labelled() == TRUTH
    assert not set(column("select term from terms")) & set(stars)
    with Project() as project:
        assert next(project.tag(texts=["The comet orbit."])).label is None


def test_an_audits_mistakes_go_on_counting_and_relabelled_documents_are_asked_about(bootie, init):
    init()
    with Project() as project:
        project.iterate(2)
        asked = [question.text for question in project.audit_sample(60, "hockey")]
        for number, document in enumerate(asked):
            project.judge(document, "hockey", number >= 3)
        before = project.audit("hockey")

        project.iterate()

        assert project.audit("hockey") == before
        assert before[0]["precision"] == 0.95
        assert set(asked[:3]) <= {question.text for question in project.audit_sample(99, "baking")}
