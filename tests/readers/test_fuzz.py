"""What holds for any input: our parsers give a result or a message, and offsets are true."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import write
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from bootie import BootieError
from bootie.labels import read_declarations
from bootie.readers.documents import read_documents, with_mail
from bootie.readers.formats import Reading
from bootie.readers.gold import read_gold
from bootie.readers.wiki import Namespaces, WikiPage
from bootie.seeds import identify, read_seeds
from bootie.steering import decisions
from bootie.tasks.attributes.articles import article_from
from bootie.tasks.attributes.values import fallbacks, same, spellings
from bootie.text.candidates import Names
from bootie.text.matching import find_terms
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans
from bootie.text.words import TOKEN, words_of

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8"), max_size=25).map(
        "".join
    )


NOTATION = made_of(
    *(
        "[X]",
        "[y]",
        "[NUM]",
        "[START]",
        "[END]",
        "<subject of>",
        "<object of>",
        " ",
        " ",
        "\t",
        "!",
    ),
    *(" <-subject- ", " -object-> ", " -is-> ", "hired", "the", "U.S.", "'s", "→", '"', "5.5"),
)
TABLE = st.builds(
    "{}\n{}".format,
    st.sampled_from(["term,label", "text;term;label", "head\ttail", "text,start,end,label", ""]),
    made_of(
        *',;\t"\r\n\n', "Ada", "[X] a", "1", "nan", "inf", "-1", " O", " B-a", " I-a", "-DOCSTART-"
    ),
)
FIELDS = st.sampled_from(
    [
        *("text", "id", "spans", "relations", "start", "end", "label", "head", "tail", "term"),
        *("pattern", "LOWER", "attributes", "infobox", "categories", "title", "redirects"),
        *("answer", "status", "head_span", "child_span"),
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 4)
    | st.floats()
    | st.sampled_from(["", "Ada Bo", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=8,
)
JSON = st.dictionaries(FIELDS, VALUES, max_size=4).map(
    lambda more: json.dumps({"text": "Ada Bo", "label": "a"} | more)
)
MAIL = made_of(
    *("From a\n", "Subject: ", "Re: ", "Date: 1 Mar ", "99999 ", "25:00 +9999", "\n", "\n\n", "> "),
    *("=?x?b?", "?=", "To: <", "Content-Type: ", "text/html", "; charset=", "message/rfc822\n"),
    *("multipart/mixed; boundary=b\n", "--b\n", "Content-Transfer-Encoding: base64\n", "\0"),
)
MARKUP = made_of("<", ">", "</", "p", "pre", "svg", "<!", "--", "[", "&#", "0", ";", "|", "\n", "`")
FILES = st.one_of(
    st.tuples(st.sampled_from(["a.csv", "a.tsv", "a.txt"]), TABLE | NOTATION),
    st.tuples(st.sampled_from(["a.json", "a.jsonl"]), JSON | VALUES.map(json.dumps)),
    st.tuples(st.sampled_from(["a.eml", "a.mbox"]), MAIL),
    st.tuples(st.sampled_from(["a.html", "a.md"]), MARKUP),
)
READERS = {
    "corpus": lambda path: map(
        article_from, read_documents(path, with_mail(Reading(), [path]), Path())
    ),
    "seeds": lambda path: read_seeds([path], "UTF-8"),
    "gold": lambda path: read_gold(path, Reading(), with_relations=True),
    "decisions": lambda path: decisions.read_decisions(path, "accepted", None, "UTF-8"),
}


@pytest.mark.parametrize("reader", READERS)
@in_one_folder
@given(FILES)
def test_any_file_gives_a_result_or_a_message_with_a_remedy(reader, file):
    try:
        # What is read must be fit to store.
        repr(found := list(READERS[reader](write(*file))))
        json.dumps(found, ensure_ascii=False, default=list).encode()
    except BootieError as error:
        assert file[0] in str(error)
        assert "\n" in str(error)


@given(NOTATION)
def test_a_seed_that_is_printed_reads_back_as_itself(line):
    with suppress(BootieError):
        kind, key, text = found = identify(line)
        assume(kind != "pair" or not (text.startswith('"') or text.endswith('"')))
        typed = text.replace(" → ", "\t", 1) if kind == "pair" else text
        try:
            again = identify(typed)
        except BootieError as error:
            raise AssertionError(line) from error
        assert again[:2] == (kind, key), found


@in_one_folder
@given(
    made_of(
        "[a]\n", "[[a]]\n", "contains", "head", "cardinality", " = ", '"a"', "[", "]", "1", "\n"
    )
)
def test_any_labels_file_gives_lists_of_labels_or_a_message(content):
    with suppress(BootieError):
        found = read_declarations([write("labels.toml", content)], {"a"})
        assert all(isinstance(names, list) for table in found.values() for names in table.values())


@given(
    made_of(
        *("{{", "}}", "[[", "]]", "|", "=", "Infobox ", "birth date", "convert", "1999", "13", "²"),
        *("Category:", "<ref>", "</ref>", "'''", "==", "\n", "{|", "&#", ";", "x110000"),
    )
)
def test_any_wikitext_gives_text(wikitext):
    page = WikiPage(wikitext, Namespaces({"category"}, {"file"}))

    assert isinstance(page.text(), str)
    assert all(isinstance(page.attributes(template), dict) for _, template in page.templates())


@given(
    made_of(
        "1999",
        "-",
        "13",
        "02",
        "31",
        " ",
        ",",
        ".",
        "May",
        " million",
        "²",
        "٣",
        "(",
        ")",
        "/",
        "e",
    )
)
def test_any_value_is_the_same_as_itself(value):
    assume(words_of(value))

    assert all(spellings(value)) and all(map(all, fallbacks(value)))
    assert same(value, value)


@given(
    st.lists(
        made_of(" ", "\n", "\r\n", "\t", ".", "Ab", "é", "e\u0301", "😀", "中", "\u00ad"),
        max_size=3,
    )
)
def test_every_token_is_at_its_offsets(texts):
    tokens = plain_tokens(enumerate(texts))

    cut = zip(tokens.parsed.document, tokens.parsed.offset, tokens.parsed.form, strict=True)
    forms = [(tokens.parsed.forms[form], texts[number][start:]) for number, start, form in cut]
    assert all(rest.startswith(form) for form, rest in forms)
    assert [form for form, _ in forms] == [token for text in texts for token in TOKEN.findall(text)]


@given(
    st.lists(
        st.sampled_from(["acme", "o'neill", "zoë", "c++", "at&t", "5-ht(2a)", "inc."]),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from([str.upper, str.title, str.lower]),
    st.sampled_from([" ", "  ", "\n", "\xa0", " \r\n "]),
    st.sampled_from(["", "😀 ", "Some text.\n\n", "(", "“"]),
    st.sampled_from(["", ".", ", too", ")", "’s"]),
)
def test_a_seed_matches_however_it_is_written(words, case, space, before, after):
    written = case(space.join(words)).replace("'", "’").replace("ë", "e\u0308")
    tokens = plain_tokens([(0, before + written + after)])

    found = find_terms(tokens, Names(tokens), [" ".join(words)])

    assert (len(before), len(before + written)) in zip(
        *Spans(*tokens.characters(found)), strict=True
    )
