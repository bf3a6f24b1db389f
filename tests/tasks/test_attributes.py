import bz2
import csv
import datetime
import json
import shutil
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pytest
from conftest import ROOT, column, rows, write
from hypothesis import given, settings
from hypothesis import strategies as st

from bootie import Project
from bootie.tasks.attributes.articles import Article
from bootie.tasks.attributes.features import Pages, Tags, learn_tags
from bootie.tasks.attributes.values import match_values, same
from bootie.text.parsed import Pos
from bootie.text.sentences import likely_sentences

SAMPLE = ROOT / "samples/articles.jsonl"
ARTICLES = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
NO_TAGS = Tags(np.empty(0, np.uint64), np.empty(0, np.uint8))
LIGHT = "Puffin Light is a lighthouse. It was first lit on 8 June 1899. The tower is 9 metres tall."


def saved(records, name="articles.jsonl"):
    return write(name, "\n".join(map(json.dumps, records)))


def filled(db="patterns.db"):
    return {row[:2]: row[2] for row in rows("select document, name, value from attributes", db=db)}


@pytest.fixture
def init(bootie):
    def make(corpus, *options, status=0):
        corpus = saved(corpus) if isinstance(corpus, list) else corpus
        task = ("--task", "attributes", "--model", "blank:en")
        return bootie("init", *task, "--corpus", corpus, *options, status=status)

    return make


@pytest.fixture
def tag(bootie):
    def run(*records):
        printed = bootie("tag", saved(records, "new.jsonl")).stdout
        return [json.loads(line) for line in printed.splitlines()]

    return run


@pytest.fixture(scope="module")
def iterated_sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("articles") / "patterns.db"
    with Project.init(path, corpus=SAMPLE, task="attributes") as project:
        project.iterate()
    return path


@pytest.fixture
def iterated(iterated_sample):
    shutil.copy(iterated_sample, ".")


def test_iterate_fills_in_only_what_is_missing_each_with_its_sentence(iterated):
    assert {key: value for key, value in filled().items() if key[0] < "Mewstone"} == {
        ("Blackmere Light", "engineer"): "Jonas Pellam",
        ("Emeric Dunstable", "birth_date"): "3 October 1833",
        ("Emeric Dunstable", "birth_place"): "Ellbridge",
        ("Emeric Dunstable", "death_date"): "12 January 1897",
        ("Honor Pennifold", "birth_place"): "Marrowgate",
        ("Honor Pennifold", "death_date"): "9 August 2001",
        ("Long Ness Light", "first_lit"): "21 April 1907",
        ("Long Ness Light", "height"): "36 metres",
    }
    assert not {("Petra Halloway", "death_date"), ("Sabine Thorncroft", "death_date")} & {*filled()}
    texts = {article["id"]: article["text"] for article in ARTICLES}
    with Project() as project:
        found = project.attributes()
    assert len(found) == len(filled())
    for row in found:
        text = texts[row["document"]]
        assert row["value"] == text[row["start_char"] : row["end_char"]]
        assert row["value"] in row["sentence"] and row["sentence"] in text
        assert 0 < row["score"] <= 1


def test_an_attribute_needs_over_15_percent_of_its_class(init, bootie):
    def article(n):
        values = {"lit": 1800 + n, "keeper": "Ann" * (n < 4), "bell": "brass" * (n < 3)}
        return {"text": f"It was lit in {1800 + n}.", "attributes": values}

    init([*map(article, range(20)), {"text": "It was lit in 1950."}])

    # 4 of 20 is over 15% and 3 is not. Neither a blank value nor a bare article counts.
    assert bootie("status", "--csv").stdout.splitlines()[1:] == [
        ",20,keeper,4,0,0",
        ",20,lit,20,0,0",
    ]
    bootie("iterate")
    assert filled() == {("articles.jsonl:21", "lit"): "1950"}


@pytest.mark.parametrize(
    ("value", "text", "is_same"),
    [
        ("1871-05-04", "4th of May, 1871", True),
        ("Sept. 9, 1950", "9 September 1950", True),
        ("13/02/1900", "February 13, 1900", True),
        ("1871-05-04", "5 April 1871", False),
        ("1871-05-04", "1871", False),
        ("1871-05-04", "1871-04-05", False),
        ("12500", "12,500", True),
        ("$2,500,000", "$2.5 million", True),
        ("12 metres", "twelve metres", True),
        ("31.50", "31.5", True),
        ("1.200", "1,200", False),
        ("007", "7", False),
    ],
)
def test_spellings_of_dates_and_numbers(value, text, is_same):
    assert same(value, text) == same(text, value) == is_same


def stated(texts, values):
    articles = [
        Article(str(n), text, "", None, {"x": value}, [], [], [])
        for n, (text, value) in enumerate(zip(texts, values, strict=True))
    ]
    pages = Pages(articles, likely_sentences(enumerate(texts)), NO_TAGS)
    spans = match_values(pages, {"x"})["x"].stated
    tokens = pages.tokens
    return list(zip(tokens.parsed.document[spans.start], *tokens.characters(spans), strict=True))


dates = st.dates(datetime.date(1000, 1, 1), datetime.date(2100, 1, 1))
styles = st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d %b %Y"])


@settings(max_examples=25)
@given(st.lists(st.tuples(dates, dates, styles, styles), min_size=1, max_size=5))
def test_every_training_span_spells_its_infobox_value(facts):
    texts = [f"Sold {other:{a}}. It opened on {date:{a}}." for date, other, a, _ in facts]
    found = stated(texts, [f"{date:{b}}" for date, _, _, b in facts])

    for number, start, end in found:
        date, _, style, _ = facts[number]
        assert datetime.datetime.strptime(texts[number][start:end], style).date() == date
    assert len(found) >= sum(date != other for date, other, _, _ in facts)


def test_of_two_occurrences_the_typical_one_teaches_and_a_tie_does_not():
    texts = [
        "Ann left. She was born in Leith.",
        "Bea left. She was born in Perth.",
        "Troon bored her. She was born in Troon.",
    ]
    assert stated(texts, ["Leith", "Perth, Scotland", "Troon"])[1:] == [(1, 26, 31), (2, 33, 38)]
    assert stated(["Ayr is wet. Ayr is wet."], ["Ayr"]) == []


def test_words_keep_their_commonest_tag_and_new_ones_go_by_their_shape():
    tags = learn_tags((article["text"] for article in ARTICLES), "en_core_web_sm")

    assert tags.of(["tower", "designed", "Zyxq", "1066"]).tolist() == [
        *(Pos.NOUN, Pos.VERB, Pos.PROPN, Pos.NUM)
    ]


def test_tag_ignores_a_records_own_values_and_the_rest_of_its_batch(iterated, tag):
    bare = [{"id": each["id"], "title": each["title"], "text": each["text"]} for each in ARTICLES]
    lying = [each | {"attributes": {"height": "1 mile", "first_lit": "1066"}} for each in bare]

    together = tag(*bare)
    assert tag(*lying) == together
    assert tag(*bare[:-6:-1]) == together[:-6:-1]
    assert together[0]["attributes"]["first_lit"] == "4 May 1871"
    assert together[0]["evidence"]["first_lit"]["sentence"] == "It was first lit on 4 May 1871."


def test_tag_gives_a_record_for_an_empty_article(iterated, tag):
    assert [each["attributes"] for each in tag({"text": ""})] == [{}]
    assert [len(each["attributes"]) for each in tag({"text": " "}, {"text": LIGHT})] == [0, 2]


def test_a_class_is_given_or_comes_from_lists_and_categories_or_else_text(iterated, bootie, tag):
    page = {"id": "list", "title": "List of viola players", "text": "Ilse Varnhagen\nPuffin"}
    bootie("add", "--corpus", saved([page]))

    found = tag(
        {"text": LIGHT, "infobox": "Infobox Composer"},
        {"text": LIGHT, "categories": ["Category:Writers of chamber music"]},
        {"text": LIGHT, "categories": ["Composers of the Ell valley"]},
        {"text": LIGHT, "title": "Puffin"},
        {"text": LIGHT, "categories": ["Stubs"]},
    )

    assert [(each["infobox"], each["infobox_from"]) for each in found] == [
        ("composer", "given"),
        *[("composer", "lists and categories")] * 3,
        ("lighthouse", "text"),
    ]
    assert ["height" in each["attributes"] for each in found] == [False] * 4 + [True]


def test_links_go_to_the_first_mention_of_each_other_article(iterated, bootie, tag):
    titles = ["Reading", "Skerrin", "Ell (river)", "Ell (unit)", "Tide mill"]
    more = [{"id": title, "title": title, "text": "A stub."} for title in titles]
    bootie(
        "add", "--corpus", saved([*more, more[0] | {"id": "x", "title": "X", "redirects": "Ex"}])
    )
    text = "Mewstone Light, like Skerrin Light, has a reading room. Skerrin Light has a tide mill, "
    text += "on the river Ell at Ex."

    (found,) = tag({"title": "Mewstone Light", "text": text})

    assert [(text[link["start"] : link["end"]], link["document"]) for link in found["links"]] == [
        *(("Skerrin Light", "Skerrin Light"), ("tide mill", "Tide mill")),
        *(("Ell", "Ell (river)"), ("Ex", "x")),
    ]


def test_the_result_depends_on_neither_order_nor_batches(init, bootie):
    init(ARTICLES)
    init(ARTICLES[:8:-1], "--db", "other.db")
    bootie("add", "--corpus", saved(ARTICLES[8::-1], "rest.jsonl"), "--db", "other.db")
    for db in ("patterns.db", "other.db"):
        bootie("iterate", "--db", db)

    assert len(filled()) > 10
    for table in ("attributes", "extractors"):
        assert rows(f"select * from {table}") == rows(f"select * from {table}", db="other.db")


def test_iterations_follow_changes_and_can_be_rewound(iterated, bootie):
    before, key = filled(), ("Blackmere Light", "engineer")
    assert "nothing is left to learn" in bootie("iterate", "--until-done").stdout
    corrected = ARTICLES[6] | {"attributes": ARTICLES[6]["attributes"] | {"engineer": "J. Pellam"}}

    added = bootie(
        "add", "--replace", "--corpus", saved([corrected, {"id": "new", "text": LIGHT}])
    ).stdout
    assert "Replaced 1 document" in added and key not in filled()
    assert "extractors outdated" in bootie("status").stdout
    bootie("iterate", "-n", "5")
    assert rows("select iteration, method from iterations") == [(1, "kylin"), (2, "kylin")]
    assert filled()["new", "height"] == "9 metres"

    bootie("rewind", "1")
    assert filled() | {key: "Jonas Pellam"} == before
    bootie("rewind", "0")
    assert filled() == {}


def test_a_removed_article_leaves_the_file_with_all_that_was_learned_from_it(iterated, bootie):
    new = saved([{"text": LIGHT}])
    assert bootie("tag", new).stderr == ""

    bootie("remove", "--document", "Saltcote Light")

    assert not any(b"Quennell" in path.read_bytes() for path in Path().glob("patterns.db*"))
    assert rows("select * from extractors") == []
    tagged = bootie("tag", new)
    assert "8 June 1899" in json.loads(tagged.stdout)["attributes"].values()
    assert "bootie iterate" in tagged.stderr


def test_evaluate_scores_each_attribute_where_the_gold_has_it(iterated, bootie):
    values = [{"first_lit": "1899-06-08"}, {"first_lit": "1900-01-01", "tower": "nine metres"}]
    gold = [{"text": LIGHT, "attributes": each} for each in values]
    gold += [{"text": "", "attributes": {"first_lit": "1700", "colour": "red"}}]

    result = bootie("evaluate", saved(gold), "--rename", "tower=height", "--csv")

    assert result.stdout.splitlines() == [
        "label,precision,recall,f1,gold,tagged,right,unjudged",
        "first_lit,0.5,0.3333,0.4,3,2,1,0",
        "height,1.0,1.0,1.0,1,1,1,1",
        "all,0.6667,0.5,0.5714,4,3,2,1",
    ]
    assert '"colour"' in result.stderr


def test_exports_and_explanations(iterated, bootie):
    bootie("export", "csv", "-o", "table.csv")
    bootie("export", "jsonl", "-o", "done.jsonl")

    table = Path("table.csv").read_text(encoding="utf-8")
    assert table == bootie("attributes", "--csv").stdout
    found = csv.DictReader(table.splitlines())
    assert {(row["document"], row["name"]): row["value"] for row in found} == filled()
    done = [json.loads(line) for line in Path("done.jsonl").read_text().splitlines()]
    (blackmere,) = (each for each in done if each["id"] == "Blackmere Light")
    assert blackmere["attributes"] == ARTICLES[6]["attributes"] | {"engineer": "Jonas Pellam"}
    assert blackmere["filled"] == ["engineer"]
    account = bootie("why", "saltcote light").stdout
    assert "lighthouse, by its lists and categories" in account
    assert "The brick tower is 23 metres tall." in account
    assert "10 mentions" in bootie("search", "first lit").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("add Ada", "there are no seeds"),
        ("add --seeds people.txt", "there are no seeds"),
        ("reject Ada", "names no value"),
        ("train", 'use "bootie iterate"'),
        ("export conll -o x", 'Choose from "csv", "jsonl"'),
        ("why Nobody", 'no article "Nobody"'),
        ("status --label river", 'has "composer", "lighthouse"'),
        ("iterate --method basilisk", 'Choose from "kylin"'),
    ],
)
def test_what_does_not_apply_is_refused(iterated, bootie, command, message):
    assert message in bootie(*command.split(), status=1).stderr


@pytest.mark.parametrize(
    "field", [{"attributes": ["a"]}, {"attributes": {"a": {"b": 1}}}, {"infobox": {"a": 1}}]
)
def test_a_field_of_the_wrong_kind_is_named_with_its_line(init, field):
    result = init([ARTICLES[0], {"text": "A light."} | field], status=1)

    assert "articles.jsonl, line 2" in result.stderr and "wrong kind of value" in result.stderr
    assert not Path("patterns.db").exists()


@pytest.mark.parametrize(
    ("attributes", "message"), [({}, "No article has attributes"), ({"a": "b"}, "text states")]
)
def test_nothing_to_learn_from(init, bootie, attributes, message):
    init([{"text": text, "attributes": attributes} for text in ("One.", "Two.")])

    assert message in bootie("iterate", status=1).stderr
    assert rows("select * from iterations") == []


PAGES = {
    "Old Puffin": "#REDIRECT [[puffin_Light#History]]",
    "Puffin Light": """{{Short description|A light}}{{Lightbox <!-- old name -->
| image = Puffin.jpg | caption = At dusk | keeper =
| first_lit = {{Start date|df=y|1899|06|08}}<ref>{{cite book|title=Lamps}}</ref>
| height = {{convert|9|m|ft}} | engineer = [[Edith Marlock|E. Marlock]]<br />[[Jonas Pellam]]
| colours = {{plainlist|\n* red\n* white}}
}}
'''Puffin Light''' ({{IPA|pufin}}) is a [[lighthouse]].<ref name=a>Note.</ref>
[[File:Puffin.jpg|thumb|The [[tower]]]]
== History ==
{| class="wikitable"\n|-\n| 1899 || lit\n|}
It stands {{convert|9|m}} tall &amp; [https://example.org white].
[[Category:Red lights|Puffin]] [[Kategorie:Inseln]] [[de:Puffin]]""",
    "List of lights": "* [[Puffin Light|Puffin]], near [[Dunmarrow]]\n{|\n|-\n| [[tern Light]]\n|}",
    "Puffin": "'''Puffin''' may be a bird or a light. {{Disambiguation}}",
    "Template:Lightbox": "#REDIRECT [[Template:Infobox lighthouse]]",
    "Category:Red lights": "Lights that are red.",
}
SITE = '<siteinfo><namespaces><namespace key="14">Kategorie</namespace></namespaces></siteinfo>'
DUMP = f"<mediawiki>{SITE}%s</mediawiki>" % "".join(
    f"<page><title>{title}</title><id>{n}</id><revision><text>Draft.</text></revision>"
    f"<revision><text>{escape(text)}</text></revision></page>"
    for n, (title, text) in enumerate(PAGES.items())
)


@pytest.mark.parametrize("name", ["wiki.xml", "wiki-pages-articles1.xml-p1p6.bz2"])
def test_a_dump_gives_articles_with_their_infoboxes(init, bootie, name):
    write(f"dumps/{name}", bz2.compress(DUMP.encode()) if name.endswith("bz2") else DUMP)
    write("dumps/sitemap.xml", "<urlset/>")

    assert "sitemap.xml" in init("dumps").stderr

    light, page = rows("select id, source, text, meta from documents order by number")
    assert light[:2] == ("Puffin Light", f"dumps/{name}, page 2")
    assert light[2] == "Puffin Light is a lighthouse.\n\nIt stands 9 m tall & white."
    assert json.loads(light[3]) == {
        "title": "Puffin Light",
        "categories": ["Red lights", "Inseln"],
        "redirects": ["Old Puffin"],
        "infobox": "lighthouse",
        "attributes": {
            "first_lit": "8 June 1899",
            "height": "9 m",
            "engineer": "E. Marlock; Jonas Pellam",
            "colours": "red; white",
        },
    }
    assert json.loads(page[3])["members"] == ["Puffin Light", "Tern Light"]
    bootie("remove", "--corpus", f"dumps/{name}")
    assert column("select id from documents") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP[:-40], "not a whole and valid dump"),
        ("<mediawiki><page><id>1</id></page></mediawiki>", "a page is incomplete"),
        ("<rss/>", "not a MediaWiki dump"),
    ],
)
def test_a_bad_dump_is_named(init, content, message):
    error = init(write("wiki.xml", content), status=1).stderr

    assert error.startswith("Error: wiki.xml is") and message in error


def test_decisions_on_values_outlast_training_until_they_are_undone(init, bootie):
    init(SAMPLE)
    bootie("iterate")
    before, article = filled(), "Long Ness Light"

    bootie("reject", article, "--label", "height")
    bootie("accept", article, "--label", "First_Lit")
    assert "Iteration 2" in bootie("iterate").stdout

    scores = rows("select name, score from attributes where document = ?", article)
    assert scores == [("first_lit", 1)]
    assert "--label" in bootie("reject", article, status=1).stderr
    for _ in range(2):
        bootie("undo")
    bootie("rewind", 1)
    assert filled() == before


def test_accepted_values_do_not_crowd_other_attributes_out_of_the_schema(init, bootie):
    known = [
        each for each in ARTICLES if each.get("infobox") == "lighthouse" and each.get("attributes")
    ]
    bare = [
        {"id": f"n{n}", "infobox": "lighthouse", "text": f"{LIGHT} No. {n}."} for n in range(60)
    ]
    init(known + bare)
    bootie("iterate")
    before = filled()
    name = min(name for id_, name in before if id_ == "n0")
    table = "document,name\n" + "".join(f"{each['id']},{name}\n" for each in bare)

    bootie("accept", "--file", write("yes.csv", table))
    bootie("iterate")

    assert {name for _, name in filled()} == {name for _, name in before} != {name}
