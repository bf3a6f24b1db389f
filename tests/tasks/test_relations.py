"""Relations, on model-written sentences."""

import csv
import json
import re
import shutil
from pathlib import Path

import networkx
import pytest
import spacy
from conftest import QUICK, column, rows, state, write
from hypothesis import given
from hypothesis import strategies as st

from bootie import Project
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.tagging.rules import Read, parsed_texts
from bootie.tasks.relations.corpus import Given, PairCorpus
from bootie.text.hashes import phrase_hash
from bootie.text.spans import Spans

STATED = {
    "Ada Brightwell was hired by Corvane Systems in March.": ["Ada Brightwell"],
    "Tomas Reyne was hired by Halden Foods.": ["Tomas Reyne"],
    "Mira Okafor was hired by Pellam Bank last year.": ["Mira Okafor"],
    "Lucan Freight hired Jonas Whitlock.": ["Jonas Whitlock"],
    "Denholm Steel hired Petra Lindqvist, Omar Haddad and Ruth Calloway.": [
        *("Petra Lindqvist", "Omar Haddad", "Ruth Calloway")
    ],
    "Ivo Marchetti, who was hired by Tessaly Motors, starts on Monday.": ["Ivo Marchetti"],
    "Norwick Paper, a family firm, has hired a new treasurer, Selma Voss.": ["Selma Voss"],
    "Greta Olander is an engineer. Olander was hired by Quarrie Labs.": ["Greta Olander"],
    "Orrin Shipping employs Nadia Kerr.": ["Nadia Kerr"],
    "Kestrel Media is growing. It hired Nils Amory in May.": ["Nils Amory"],
}
UNSTATED = [
    "Hugo Stanmore was not hired by Corvane Systems.",
    "Was Lena Fairburn hired by Halden Foods?",
    "If Pellam Bank hired Carl Dunmore, it would regret it.",
    "Iris Penrose might be hired by Lucan Freight.",
    "Denholm Steel denied that it had hired Victor Amadi.",
    "She was hired by Tessaly Motors.",
    "Colin Marsh sued Norwick Paper.",
    "Dora Whitcombe visited Quarrie Labs.",
    "Bramble Energy was criticised by Edgar Nolan.",
    "Halden Foods thanked Boris Lang.",
    "Pellam Bank fired Owen Tarbuck.",
    "Rosa Imber was fired by Lucan Freight.",
]
MEDICINE = """Aspirin relieves headache. Ibuprofen relieves arthritis.
Lisinopril treats hypertension. Albuterol treats asthma.
Aspirin causes ulcers. Lisinopril causes cough. Metformin causes nausea.
Morphine causes constipation. Rash is caused by penicillin. Ibuprofen does not cause asthma."""
PAIRS = ["Ada Brightwell\tCorvane Systems", "Tomas Reyne\tHalden Foods"]
HIRED = {name for names in STATED.values() for name in names}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hires")
    lines = (json.dumps({"text": text}) for text in [*STATED, *UNSTATED])
    corpus = write(folder / "hires.jsonl", "\n".join(lines))
    Project.init(folder / "patterns.db", corpus=corpus).close()
    return folder


@pytest.fixture
def project(parsed):
    shutil.copytree(parsed, ".", dirs_exist_ok=True)
    with Project() as opened:
        yield opened


@pytest.fixture(scope="module")
def grown_once(parsed, tmp_path_factory):
    folder = shutil.copytree(parsed, tmp_path_factory.mktemp("grown") / "hires")
    with Project(folder / "patterns.db") as project:
        project.add(seeds={"hired by": PAIRS})
        project.iterate(4)
        project.train()
    return folder


@pytest.fixture
def grown(grown_once):
    shutil.copytree(grown_once, ".", dirs_exist_ok=True)
    with Project() as opened:
        yield opened


def held():
    return set(
        rows("select head, tail from pairs where status in ('seed', 'promoted', 'accepted')")
    )


def relations_in(project, text):
    (found,) = project.tag(texts=[text])
    return [(r.head_text, r.label, r.tail_text) for r in found.relations]


@pytest.mark.parametrize("seeds", [PAIRS, ["[x] was hired by [y]"]])
def test_every_construction_is_found_and_nothing_that_is_not_stated(project, seeds):
    project.add(seeds={"hired by": seeds})

    run = project.iterate(10)

    assert {head for head, _ in held()} == HIRED
    assert {("Omar Haddad", "Denholm Steel"), ("Greta Olander", "Quarrie Labs")} <= held()
    assert "used up" in run.stop.reason
    assert "[X] <-object- hired -subject-> [Y]" in column("select pattern from patterns")


def test_each_pair_has_evidence_and_mentions_that_point_at_the_text(grown):
    mentions = rows(
        "select head, tail, substr(text, head_start + 1, head_end - head_start),"
        " substr(text, tail_start + 1, tail_end - tail_start)"
        " from pair_mentions join documents on id = document"
    )

    assert {mention[:2] for mention in mentions} == held()
    assert {m for m in mentions if m[:2] != m[2:]} == {
        ("Greta Olander", "Quarrie Labs", "Olander", "Quarrie Labs"),
        ("Nils Amory", "Kestrel Media", "Nils Amory", "It"),
    }
    assert set(column("select head from pair_evidence")) == HIRED - {
        "Ada Brightwell",
        "Tomas Reyne",
    }


def test_why_leads_back_to_a_seed_or_says_why_not(grown, bootie):
    for head, tail in held():
        assert grown.why(f"{head}\t{tail}").chains[0][-1].status == "seed"
    paraphrased = bootie("why", "Nadia Kerr -> Orrin Shipping").stdout
    assert "The nearest is" in paraphrased
    assert re.search(r'implies ".*hired.*" with a chance of (0\.9|1)', paraphrased)
    assert "denied, asked" in bootie("why", "Hugo Stanmore → Corvane Systems").stdout
    assert "now scores it 0.0" in bootie("why", "Colin Marsh → Norwick Paper").stdout
    assert "1 mention of 1 pair: Colin Marsh → Norwick" in bootie("search", "[X] sued [Y]").stdout


def test_a_run_can_be_split_and_rewound(grown):
    grown.rewind(0)
    grown.iterate(4)  # Again, as training has since added to the settings that are recorded.
    whole = state(), rows("select * from pair_mentions order by 1, 2")

    grown.rewind(0)
    assert held() == {tuple(pair.split("\t")) for pair in PAIRS}
    for _ in range(4):
        with Project() as again:
            again.iterate(1)

    assert (state(), rows("select * from pair_mentions order by 1, 2")) == whole


def test_relations_with_the_same_types_compete(small, bootie):
    treats = ["aspirin\theadache", "lisinopril\thypertension"]
    small(MEDICINE, treats=treats, causes=["aspirin\tulcers", "lisinopril\tcough"])

    bootie("iterate", "-n", 3)

    found = rows("select label, lower(head), lower(tail) from pairs where status = 'promoted'")
    assert set(found) == {
        *(("treats", "ibuprofen", "arthritis"), ("treats", "albuterol", "asthma")),
        *(("causes", "metformin", "nausea"), ("causes", "morphine", "constipation")),
        ("causes", "penicillin", "rash"),
    }


def test_a_declared_cardinality_allows_one_partner(project):
    write("s/hired by.txt", "\n".join(PAIRS))
    write("s/labels.toml", '["hired by"]\ncardinality = "one-to-many"')
    project.add(seeds="s")

    project.iterate(4)

    assert [tail for _, tail in held()].count("Denholm Steel") == 1


@pytest.mark.parametrize("declared", ['["hired by"]\nhead = "people"\ntail = "firms"', ""])
def test_types_constrain_pairs_and_pairs_vouch_for_terms(project, bootie, declared):
    write("s/hired by.txt", "\n".join(PAIRS))
    write("s/people.txt", "Ada Brightwell\nTomas Reyne")
    write("s/firms.txt", "Corvane Systems\nHalden Foods")
    write("s/ships.txt", "Jonas Whitlock")
    write("s/labels.toml", declared)
    project.add(seeds="s")

    project.iterate(4, per_iteration=3)

    assert {"Mira Okafor", "Jonas Whitlock"} & {head for head, _ in held()} == {"Mira Okafor"}
    assert "does not fit" in bootie("why", "Jonas Whitlock → Lucan Freight").stdout
    vouched = "select text, label from findings where json_extract(detail, '$.pair') > 0"
    assert {label for _, label in rows(vouched)} == {"people", "firms"}
    (found,) = project.tag(texts=["Wendel Optics hired Clara Hensby."])
    (relation,) = found.relations
    assert (found.spans[relation.head].label, found.spans[relation.tail].label) == (
        "people",
        "firms",
    )


def test_tag_finds_relations_in_new_text_and_stores_none_of_it(grown, bootie):
    write("new.txt", "Clara Hensby is a chemist. Wendel Optics hired Hensby, not Piers Galt.")

    record = json.loads(bootie("tag", "new.txt").stdout)

    (relation,) = record["relations"]
    ends = [record["spans"][relation[side]] for side in ("head", "tail")]
    assert [record["text"][end["start"] : end["end"]] for end in ends] == [
        "Hensby",
        "Wendel Optics",
    ]
    assert (relation["head_text"], relation["label"]) == ("Clara Hensby", "hired by")
    assert relations_in(grown, "") == relations_in(grown, "Wendel Optics sued Piers Galt.") == []
    grown.iterate(1)
    assert column("select text from vectors where text like '%wendel%'") == []


def test_a_rejected_pair_or_pattern_is_never_extracted(grown, bootie):
    bootie("reject", "Mira Okafor → Pellam Bank", "[Y] employs [X]")
    grown.iterate(3)

    assert {head for head, _ in held()} == HIRED - {"Mira Okafor", "Nadia Kerr"}
    assert relations_in(grown, "Mira Okafor was hired by Pellam Bank.") == []


def test_evaluate_scores_direction_and_label(grown, bootie):
    def gold(text, head, tail):
        spans = [
            {"start": (at := text.index(t)), "end": at + len(t), "label": "x"} for t in (head, tail)
        ]
        return json.dumps(
            {"text": text, "spans": spans, "relations": [{"head": 0, "tail": 1, "label": "Hire"}]}
        )

    text = "Wendel Optics hired Clara Hensby."
    lines = [
        gold(text, "Clara Hensby", "Wendel Optics"),
        gold(text, "Wendel Optics", "Clara Hensby"),
        gold("Piers Galt thanked Wendel Optics.", "Piers Galt", "Wendel Optics"),
    ]
    write("gold.jsonl", "\n".join(lines))

    found = json.loads(
        bootie("evaluate", "gold.jsonl", "--rename", "Hire=hired by", "--json").stdout
    )

    assert [found["overall"][name] for name in ("precision", "recall", "f1")] == [0.5, 0.3333, 0.4]
    write("gold.jsonl", lines[0].replace('"tail": 1', '"tail": 2'))
    assert "gold.jsonl, line 1" in bootie("evaluate", "gold.jsonl", status=1).stderr


def test_exports_hold_the_pairs_and_read_back_as_seeds(grown, bootie):
    for form in ("csv", "jsonl", "graphml", "seeds"):
        bootie("export", form, "-o", f"out.{form}")

    table = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert {(row["head"], row["tail"]) for row in table} == held()
    graph = networkx.read_graphml("out.graphml")
    assert {tuple(graph.nodes[end]["label"] for end in edge[:2]) for edge in graph.edges} == held()
    for form in ("csv", "jsonl", "seeds"):
        bootie("init", "--seeds", f"out.{form}", "--corpus", "hires.jsonl", "--db", form, *QUICK)
        assert set(rows("select head, tail from pairs", db=form)) == held()


@pytest.mark.parametrize("method", ["snowball", "breds"])
def test_the_baselines_follow_the_seeds_wording(project, method):
    project.add(seeds={"hired by": PAIRS})

    project.iterate(1, method=method)

    assert ("Mira Okafor", "Pellam Bank") in held()
    assert ("Jonas Whitlock", "Lucan Freight") not in held()
    assert project.why("Mira Okafor\tPellam Bank").chains[0][0].method == method


def test_without_a_parser_surface_patterns_still_heed_doubt(small, bootie):
    small(
        "\n".join([*STATED, *UNSTATED, "If Al Roe was hired by Acme, we won."]), *QUICK, hired=PAIRS
    )

    bootie("iterate", "-n", 3)

    assert {"Mira Okafor", "Greta Olander"} <= {head for head, _ in held()} <= HIRED


def test_a_removed_document_takes_its_pair_with_it(grown):
    grown.remove(documents="hires.jsonl:3")
    assert column("select mentions from pairs where head = 'Mira Okafor'") == [0]

    grown.iterate(1)

    assert ("Mira Okafor", "Pellam Bank") not in held()


@pytest.mark.parametrize(
    ("lines", "declared", "cause"),
    [
        (["Ada\tAcme\t1850"], "", 'line 1: "Ada | Acme | 1850" has 3 cells'),
        (["Ada\tAcme", "Ada Acme"], "", "both pairs"),
        (["[X] [Y]"], "", "any neighbours"),
        (["[X] and [Y] and [Y]"], "", "once each"),
        (["[X] <-subject- hired [Y]"], "", "not a path"),
        (["Ada\tAcme"], '[r]\ncardinality = "few"', "many-to-one"),
        (["Ada\tAcme"], '[r]\nhead = "r"', "a label of terms"),
        (["Ada\tAcme"], '[r]\nsymmetric = "yes"', "true or false"),
        (["Ada"], '[r]\ncardinality = "one-to-one"', "is no relation"),
    ],
)
def test_a_fault_in_the_seeds_is_named(small, lines, declared, cause):
    write("labels.toml", declared)

    assert cause in small("Ada joined Acme.", *QUICK, r=lines, status=1).stderr


@pytest.mark.parametrize("text", ["Ada joined Acme.", "Nothing here."])
def test_a_corpus_with_next_to_nothing_stops_with_a_reason(text):
    with Project.init(corpus=write("a.txt", text)) as project:
        project.add(seeds={"r": ["Ada\tAcme"]})

        assert project.iterate(2).stop.reason
        assert len(relations_in(project, "Grace joined Acme.")) <= 1
        assert project.train().relations == ["r"]


WORDS = st.sampled_from(
    [
        "Ada",
        "Acme",
        "Bank",
        "hired",
        "by",
        "the",
        "of",
        "in",
        "->",
        "'s",
        "1850",
        "May",
        *",.->()[]x",
    ]
)


@given(st.lists(WORDS, min_size=3, max_size=25).map(" ".join))
def test_every_pattern_reads_back_and_fits_the_statement_that_it_came_from(text):
    read = Read.of(parsed_texts("en_core_web_sm", [text]))
    task = PairCorpus(read, Given([], [parse_pair_pattern("[X] -is-> [Y]")]), Spans.joined())

    for column_ in range(1, min(task.patterns.size, 7)):
        pattern = task.patterns.pattern(column_)
        assert parse_pair_pattern(str(pattern)) == pattern
        assert phrase_hash(pattern.symbols) in task.statements.patterns
        as_seed = PairCorpus(read, Given([], [pattern]), Spans.joined(), task.habits)
        assert len(as_seed.statements.matches(pattern)) >= len(task.statements.matches(pattern)) > 0


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Wendel Optics is small. Wendel hired Clara Hensby.", ["Wendel Optics"]),
        ("Wendel Optics hired Clara Hensby Tuesday.", ["Wendel Optics"]),
        ("Wendel Optics rather than Bolt Mills hired Clara Hensby.", ["Wendel Optics"]),
        ("Wendel Optics hired Clara Hensby's brother.", []),
        ("The brother of Clara Hensby was hired by Wendel Optics.", []),
        ("Wendel Optics fired Clara Hensby.", []),
        ("Clara Hensby hired Wendel Optics.", []),
        ("Wendel Optics is small. It hired Clara Hensby.", ["Wendel Optics"]),
        ("Wendel Optics said that it hired Clara Hensby.", ["Wendel Optics"]),
        ("Wendel Optics is small. Rain fell. It hired Clara Hensby.", []),
        ("Wendel Optics nearly hired Clara Hensby.", []),
        ("Assuming Wendel Optics hired Clara Hensby, it owes her pay.", []),
    ],
)
def test_near_misses_are_told_from_statements(grown, text, found):
    assert [tail for head, _, tail in relations_in(grown, text) if head == "Clara Hensby"] == found


def test_a_firm_is_not_taken_for_its_product_and_dates_are_whole(small, bootie):
    dates = ["May 4th, 1901", "1902-05-04", "4th of May 1903", "10 December 1815"]
    text = "Acme Maps is new. " + " ".join(f"Acme opened on {date}." for date in dates)
    small(text, *QUICK, opened=["Acme\t10 December 1815", "[X] opened on [Y]"])

    bootie("iterate")

    assert held() == {("Acme", date) for date in dates}


def test_a_pair_can_be_rejected_as_its_sentence_writes_it(grown, bootie):
    assert "Greta Olander → Quarrie Labs" in bootie("reject", "Olander -> Quarrie Labs").stdout
    assert "Not in the corpus" in bootie("reject", "Olandre -> Quarrie Labs").stderr


def test_tag_heeds_rejections_of_what_the_corpus_never_had(grown):
    texts = ["Wendel Optics hired Clara Hensby.", "In a film, Bolt Mills hired Piers Galt."]
    assert [len(relations_in(grown, text)) for text in texts] == [1, 1]

    grown.reject("Clara Hensby -> Wendel Optics", "in a film, [Y] hired [X]")

    assert [relations_in(grown, text) for text in texts] == [[], []]


def test_tag_finds_the_first_of_two_relations(small):
    text = "Ada Reed was born in Oslo. Bo Lind works for Acme."
    small(text, born=["[X] was born in [Y]"], works=["[X] works for [Y]"])

    with Project() as project:
        found = next(project.tag(texts=[text])).relations

    assert [relation.label for relation in found] == ["born", "works"]


def test_tag_uses_the_stored_tagger_and_not_the_corpus(grown, bootie):
    text = "Wendel Optics hired Clara Hensby and Piers Galt."
    wanted = [(name, "hired by", "Wendel Optics") for name in ("Clara Hensby", "Piers Galt")]
    assert relations_in(grown, text) == wanted

    grown.remove(documents=column("select id from documents"))

    assert relations_in(grown, text) == wanted
    assert "no text to learn" in bootie("tag", "--untrained", write("a.txt", text), status=1).stderr


def test_tag_without_training_says_how_to_save_the_wait(project, bootie):
    project.add(seeds={"hired by": PAIRS})

    result = bootie("tag", write("new.txt", "Wendel Optics hired Clara Hensby."))

    assert "bootie train" in result.stderr
    assert [each["head_text"] for each in json.loads(result.stdout)["relations"]] == [
        "Clara Hensby"
    ]


def test_an_exported_pipeline_gives_the_relations_that_tag_does(grown):
    texts = ["Wendel Optics is small. It hired Clara Hensby.", "", "Bolt Mills fired Piers Galt."]
    grown.export("spacy-model", "pipeline")

    docs = list(spacy.load("pipeline").pipe(texts))

    wanted = [[each._asdict() for each in found.relations] for found in grown.tag(texts=texts)]
    assert [doc._.relations for doc in docs] == wanted
    (relation,), arguments = docs[0]._.relations, docs[0].spans["bootie_relations"]
    assert [arguments[relation[side]].text for side in ("head", "tail")] == [
        "Clara Hensby",
        "Wendel Optics",
    ]


def test_strict_keeps_to_the_users_patterns(project, bootie):
    project.add(seeds={"hired by": ["[X] was hired by [Y]"]})
    passive = {"Ada Brightwell", "Tomas Reyne", "Mira Okafor", "Greta Olander"}
    project.iterate(3)

    bootie("iterate", "--method", "strict")
    assert {head for head, _ in held()} == passive
    texts = ["Clara Hensby was hired by Wendel Optics.", "Wendel Optics hired Clara Hensby."]
    assert [len(each.relations) for each in project.tag(texts=texts)] == [1, 0]
    assert "none of your patterns" in bootie("why", "Nadia Kerr -> Orrin Shipping").stdout

    bootie("accept", "[Y] employs [X]")
    bootie("iterate", "--method", "strict")
    assert {head for head, _ in held()} == passive | {"Nadia Kerr"}


def test_a_missing_seed_is_not_offered_words_that_only_share_its_letters(small):
    text = "Ada Reed won the race by a miracle. Ada Reed joined Acme."

    said = small(text, *QUICK, r=["Ada Reed\tAcme", "Ada Reed\tOracle", "Ada Reed\tAcmee"]).stderr

    assert '"Ada Reed → Oracle" (no sentence' in said
    assert '(the corpus has "Acme")' in said
