"""Each format that a corpus, seeds or gold may be in. The files are made here, by real writers."""

import gzip
import json
import mailbox
import subprocess
import sys
import zipfile
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pytest
import spacy
from conftest import COMMAND, QUICK, column, mentioned, rows, write
from fpdf import FPDF
from spacy.tokens import DocBin

TEXTS = ["Ada Reed flew to Oslo.", "Bo Lin & co. left Oslo."]
BOTH = "\n\n".join(TEXTS)
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture
def init(bootie):
    def run(corpus, *options, seeds="Oslo", status=0):
        given = ("--corpus", corpus, "--seeds", write("places.txt", seeds))
        return bootie("init", *given, *QUICK, *options, status=status)

    return run


def texts():
    return column("select text from documents order by number")


def pdf(name, *pages):
    document = FPDF()
    document.set_font("helvetica")
    for page in pages:
        document.add_page()
        document.multi_cell(0, 8, page)
    return write(name, bytes(document.output()))


def docx(name, body):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
        )
    return name


def workbook(name, *sheets):
    book = openpyxl.Workbook()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
    book.save(name)
    return name


def message(body, day=1, subject="Travel", **content):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ada@example.org", subject
    mail["Date"] = f"{day} Mar 2021 09:00:00 +0000"
    mail.set_content(body, **content)
    return mail


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([{"text": text} for text in TEXTS], indent=2),
        json.dumps(TEXTS),
        json.dumps({"count": 2, "data": [{"Text": text} for text in TEXTS]}),
        "\ufeff" + "\r\n".join(json.dumps({"text": text}) for text in TEXTS),
    ],
    ids=["records", "strings", "wrapped", "lines"],
)
def test_json(init, content):
    init(write("a.json", content))

    assert texts() == TEXTS
    assert rows("select id, source from documents")[1] == ("a.json:2", "a.json, item 2")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.html",
            "<style>p{}</style><p>Ada <b>R</b>eed flew\n to Oslo.<li>Bo Lin &amp; co. left Oslo.",
        ),
        (
            "a.HTM",
            "<font>" * 5000 + "<td>Ada Reed flew to Oslo.<td>Bo Lin & co. left Oslo.<!--x-->",
        ),
        (
            "a.md",
            "---\ntitle: x\n---\n# Ada *Reed* flew to [Oslo](o).\n- Bo Lin & co.\n  left Oslo.",
        ),
    ],
    ids=["page", "unclosed", "markdown"],
)
def test_markup_gives_what_a_reader_sees(init, name, content):
    init(write(name, content), "--text-field", "body")

    assert rows("select id, text from documents") == [(name, BOTH)]


def test_word_gives_tables_and_accepted_changes(init):
    changed = "<w:del><w:r><w:delText>Rome</w:delText></w:r></w:del>"
    changed += "<w:ins><w:r><w:t>Oslo.</w:t></w:r></w:ins>"
    first = f'<w:p><w:r><w:t xml:space="preserve">Ada Reed flew to </w:t></w:r>{changed}</w:p>'
    cell = "<w:p><w:r><w:t>Bo Lin &amp; co. left Oslo.</w:t></w:r></w:p>"

    init(docx("a.docx", f"{first}<w:tbl><w:tr><w:tc>{cell}</w:tc></w:tr></w:tbl>"))

    assert texts() == [BOTH]


def test_a_pdf_cites_its_pages_and_mends_its_words(init):
    init(
        pdf("a.pdf", "Nothing here.", "", "She had hyper-\ntension in Oslo."), seeds="hypertension"
    )

    assert mentioned() == ["hypertension"]
    assert column("select source from mentions join documents on id = document") == [
        "a.pdf, page 3"
    ]


def test_a_pdf_in_narrow_columns_keeps_its_sentences(init):
    lines = [
        "The  firm  said  that its man-",
        "ager would soon be moving to",
        "Oslo,  where  the  new  direc-",
        "tor has been living since last",
        "March.",
        "Prices",
    ]

    init(pdf("a.pdf", "\n".join(lines)))

    assert column("select sentence from mentions") == [
        "The firm said that its manager would soon be moving to Oslo, "
        "where the new director has been living since last March."
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'id\ttext\n1\t"Hi, said Oslo\n2\t"No" he said\n3\tA 12"\n4\t"A ""b"""',
            ['"Hi, said Oslo', '"No" he said', 'A 12"', 'A "b"'],
        ),
        ('id\ttext\n1\t"Dear Oslo,\n\tHello."', ["Dear Oslo,\n\tHello."]),
        ("text\nOslo, at last; or not", ["Oslo, at last; or not"]),
    ],
    ids=["joined with tabs", "saved by a spreadsheet", "one column"],
)
def test_a_table_with_tabs_loses_no_row_to_a_quotation_mark(init, content, expected):
    init(write("a.tsv", content))

    assert texts() == expected


def test_a_row_does_not_pass_for_the_header(init):
    table = write("a.csv", "id,kind,body\n1,photo,Rome\n2,text,Oslo\n3,text,Oslo again")

    assert 'no header with "text"; it begins "id,kind,body"' in init(table, status=1).stderr
    init(write("a.csv", "Q1,Q2\ntext,2024 score of the whole shop\nOslo,1"))
    assert texts() == ["Oslo"]


def test_a_scan_is_named_with_the_remedy(init):
    error = init(pdf("scan.pdf", "", ""), status=1).stderr

    assert "scan.pdf has no text" in error
    assert "OCR" in error


def test_a_docbin(init, bootie):
    DocBin(docs=spacy.blank("en").pipe(TEXTS)).to_disk("a.spacy")

    init("a.spacy")
    assert texts() == TEXTS
    bootie("remove", "--corpus", "a.spacy")
    assert texts() == []


@pytest.mark.parametrize("as_mailbox", [True, False])
def test_what_a_reply_quotes_counts_once(init, as_mailbox):
    first = "Ada Reed flew to Oslo with the\nwhole team on Monday. It rained."
    thread = [
        message(
            "Good.\n\nAda wrote:\n> Ada Reed flew to Oslo with\n> the whole team on Monday.",
            2,
            "Re: Travel",
        ),
        message(first, cte="quoted-printable"),
        message(f"<p>Fine.<blockquote>{first}</blockquote>", 3, "RE: Travel", subtype="html"),
        message("See below.\n\n> Zoë lives in\n> Oslo now.", 4, "Re: Homes", charset="latin-1"),
    ]
    box = mailbox.mbox(write("mail/all.mbox", "")) if as_mailbox else None
    for number, mail in enumerate(thread):
        box.add(mail) if as_mailbox else write(f"mail/{number}.eml", bytes(mail))
    if as_mailbox:
        box.close()

    init("mail")

    assert texts() == [
        "Good.\n\nAda wrote:",
        f"Travel\n\n{first}",
        "Fine.",
        "Homes\n\nSee below.\n\nZoë lives in\nOslo now.",
    ]
    assert column("select meta ->> 'from' from documents") == ["ada@example.org"] * 4


def test_untidy_mail_loses_nothing(init):
    mixed = message("Before Oslo.")
    mixed.add_attachment(b"png", "image", "png", disposition="inline")
    mixed.add_attachment("After.", disposition="inline")
    mixed.add_attachment("A file.", filename="notes.txt")
    blank = message(" ")
    blank.add_alternative("<p>Only here.", subtype="html")
    odd = (
        "To: a@\nDate: 1 Jan 20010 10:00 +0000\nContent-Type: text/plain; charset=us-ascii\n\n"
        ">50% of cafés\nshut.\n\nFrom what I hear, more will.\n"
    )
    separator = b"From ada@example.org Mon Mar  1 09:00:00 2021\n"
    contents = (bytes(mixed), bytes(blank), odd.encode())

    init(write("Inbox.mbox/mbox", b"\n".join(separator + each for each in contents)).parent)

    assert texts() == [
        "Travel\n\nBefore Oslo.\n\nAfter.",
        "Travel\n\nOnly here.",
        ">50% of cafés\nshut.\n\nFrom what I hear, more will.",
    ]


def test_mail_with_an_unmarked_subject_and_soft_breaks(init):
    headers = "Subject: Zoë\nContent-Type: text/plain; charset=latin-1; format=flowed; delsp=yes"

    init(write("a.eml", f"{headers}\n\nTo Os \nlo and  \nback.\n".encode("latin-1")))

    assert texts() == ["Zoë\n\nTo Oslo and back."]
    init(write("a.eml", f"{headers}\n\nOslo"), "--force")
    assert texts() == ["Zoë\n\nOslo"]
    assert (
        "--encoding" in init(write("b.eml", b"Subject: Zo\xeb\n\nOslo"), "--force", status=1).stderr
    )


def test_markdown_that_only_looks_like_markup_is_kept(init):
    init(write("a.md", "---\n\nNote: Oslo.\n\n---\n\nUse <script> here.[^1]\n\n[^1]: Aspirin"))

    assert texts() == ["Note: Oslo.\n\nUse <script> here.\n\nAspirin"]


def test_a_gold_table_is_held_to_its_terms(init, bootie):
    init(write("a.txt", BOTH))
    nested = "text,term,label\nBank of Oslo is in Oslo.,Oslo,places\n,Bank of Oslo,banks"
    shifted = "text,term,start,end,label\nTo Oslo now.,Oslo,4,8,places"

    assert (
        json.loads(bootie("evaluate", write("g.csv", nested), "--json").stdout)["overall"]["gold"]
        == 1
    )
    assert "Count characters from 0" in bootie("evaluate", write("g.csv", shifted), status=1).stderr


def test_standard_input_is_text_or_json_lines_and_replaces_nothing():
    def run(*arguments, given):
        command = [COMMAND, *arguments]
        return subprocess.run(
            command, input=given, capture_output=True, text=True, check=True
        ).stdout

    lines = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
    run("init", "--corpus", "-", "--seeds", write("places.txt", "Oslo"), *QUICK, given=lines)
    run("add", "--corpus", "-", given='{"text": "Oslo again."}')
    run("add", "--corpus", "-", given="\nPlain Oslo.\nTwo lines.")

    assert texts() == [*TEXTS, "Oslo again.", "\nPlain Oslo.\nTwo lines."]
    assert json.loads(run("tag", "-", given="To Oslo."))["spans"][0]["start"] == 3
    run("accept", "--file", "-", given="Ada Reed")
    assert column("select term from terms where status = 'accepted'") == ["Ada Reed"]


def test_a_workbook_is_a_table(bootie):
    seeds = workbook(
        "seeds.xlsx", [["My seeds"], [], ["Term", "Label"], ["Oslo", "places"], [747, "planes"]]
    )
    corpus = workbook("a.xlsx", [["id", "text"], [1, 'A 747, "new",\nleft Oslo.'], [None, None]])

    bootie("init", "--seeds", seeds, "--corpus", corpus, *QUICK)

    assert rows("select id, text from documents") == [("1", 'A 747, "new",\nleft Oslo.')]
    assert mentioned() == ["747", "Oslo"]


def test_a_workbook_of_several_sheets_is_not_half_read(init):
    sheet = [["text"], ["Oslo"]]

    assert "several sheets" in init(workbook("a.xlsx", sheet, sheet), status=1).stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", "Text;Term;Label\nAda left Oslo.;Oslo;places\n;Ada;places\nNo one.;;\n"),
        (
            "g.tsv",
            "text\tstart\tend\tlabel\nAda left Oslo.\t9.0\t13\tplaces\n\t0\t3\tplaces",
        ),
        ("g.json", '[{"text": "Ada left Oslo.", "spans": [[9, 13, "places"], [0, 3, "places"]]}]'),
    ],
)
def test_gold_as_a_spreadsheet_or_an_array(init, bootie, name, content):
    init(write("a.txt", BOTH))

    overall = json.loads(bootie("evaluate", write(name, content), "--json").stdout)["overall"]

    assert (overall["precision"], overall["recall"]) == (1, 0.5)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.spacy", "a.mbox", "a.json"])
def test_a_file_that_is_not_what_its_name_says(init, name):
    error = init(write(name, "Just some words about Oslo."), status=1).stderr

    assert error.startswith(f"Error: {name}")
    assert len(error.splitlines()) == 2


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.pdf", "pypdf", "pdf"), ("a.docx", "mammoth", "word"), ("a.xlsx", "openpyxl", "excel")],
)
def test_a_missing_extra_is_named(init, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)

    assert f"[{extra}]" in init(write(name, "x"), status=1).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux heeds a cap on memory.")
@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ('yes | "$@" -', "standard input is over 200,000,000 characters"),
        ('(echo \'{"\'; yes | tr -d "\\n") | tr -d "\\n" | "$@" -', "line 1, is over 200,000,000"),
        ('"$@" blank.jsonl.gz', "unpacks to over 200 times its size"),
    ],
    ids=["document", "line", "growth"],
)
def test_endless_input_is_refused_under_a_cap_on_memory_and_time(command, fault):
    write("blank.jsonl.gz", gzip.compress((b" " * 999 + b"\n") * 4000) * 1000)  # Four gigabytes.
    capped = ("sh", "-c", f"ulimit -d 1500000; ulimit -t 60; {command}", "sh")

    result = subprocess.run([*capped, COMMAND, "init", *QUICK, "--corpus"], capture_output=True)

    assert result.returncode == 1
    assert fault in result.stderr.decode()
    assert not Path("patterns.db").exists()


def test_an_office_file_that_would_unpack_without_end(init):
    assert "unpacks to over" in init(docx("a.docx", " " * 60_000_000), status=1).stderr
