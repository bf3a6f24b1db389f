"""The review page's server side, through Flask's test client. The browser's side is elsewhere."""

import html
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import combinations
from threading import Event
from urllib.request import ProxyHandler, build_opener

import pytest
from conftest import COMMAND, QUICK, ROOT, column, write

from bootie import BootieError, Project
from bootie.web.app import create_app
from bootie.web.pictures import clusters
from bootie.web.summaries import Edge, PageProject
from bootie.web.worker import Worker

OFFLINE = {"model": "blank:en", "encoder": "none", "workers": 1}
ATTACK = '"><script>alert(1)</script><img src=x>'
STORY = "corpora/storm-damage-bill.txt"


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grown")
    shutil.copytree(ROOT / "corpora", folder / "corpora")
    seeds = [ROOT / "seeds", ROOT / "samples/relations"]
    path = folder / "patterns.db"
    with Project.init(path, seeds=seeds, corpus=folder / "corpora", **OFFLINE) as project:
        project.iterate(3)
    return path


@pytest.fixture
def project(grown):
    with PageProject(shutil.copy(grown, "patterns.db")) as opened:
        yield opened


@pytest.fixture
def client(project):
    with serving() as opened:
        yield opened


@contextmanager
def serving():
    worker = Worker("patterns.db")
    try:
        yield create_app(worker).test_client()
    finally:
        worker.close()


def shown(client, address, status=200, **form):
    """Return the page that a request ends at, waiting as the script would."""
    method = "POST" if form else "GET"
    response = client.open(address, method=method, data=form, follow_redirects=True)
    while response.status_code == 202:
        time.sleep(0.02)
        response = client.get(response.request.full_path, follow_redirects=True)
    assert response.status_code == status, address
    return response.text


def crawl(client):
    """Follow the first few links of each kind from the start, and return the pages by address."""
    pages, addresses = {}, ["/"]
    for address in addresses:
        pages[address] = shown(client, address)
        for link in map(html.unescape, re.findall(r'<a [^>]*href="(/[^"]*)"', pages[address])):
            alike = sum(other.split("=")[0] == link.split("=")[0] for other in addresses)
            if link not in addresses and alike < 3:
                addresses.append(link)
    return pages


def views_in(pages):
    return {address.split("?")[0].split("/")[-1] for address in pages}


@pytest.mark.parametrize(
    ("given", "views"),
    [
        ({"task": "topics", "seeds": ROOT / "samples/topics"}, "labelled growth audit why"),
        (
            {"task": "senses", "word": "bank", "seeds": ROOT / "samples/senses"}
            | {"corpus": ROOT / "samples/banks.jsonl"},
            "labelled growth audit why",
        ),
        ({"task": "attributes", "corpus": ROOT / "samples/articles.jsonl"}, "attributes why"),
    ],
    ids=["topics", "senses", "attributes"],
)
def test_each_task_can_be_run_from_the_page_and_every_link_works(given, views):
    Project.init(**{"corpus": ROOT / "corpora"} | given, **OFFLINE).close()
    with serving() as client:
        before = crawl(client)
        page = shown(client, "/run", n=1, per_iteration=5)
        while "Working on" in page:
            page = shown(client, "/run")
        after = crawl(client)

    assert "0 iterations" in before["/"]
    assert "Finished 1 iteration" in page
    assert views_in(after) >= {"document", "documents", "try", *views.split()}


def test_a_filled_value_can_be_rejected_and_brought_back():
    articles = ROOT / "samples/articles.jsonl"
    with (
        Project.init(task="attributes", corpus=articles, **OFFLINE) as project,
        serving() as client,
    ):
        project.iterate()
        row, back = project.attributes()[0], "/list/attributes"
        page = shown(client, "/reject", text=row["document"], label=row["name"], back=back)

        assert "Rejected" in page
        assert row not in project.attributes()
        assert row["value"] in shown(client, "/undo", back=back)


def test_a_project_with_no_seeds_always_says_what_to_do_next():
    Project.init(corpus=ROOT / "corpora", **OFFLINE).close()
    with serving() as client:
        pages = crawl(client)

    for address in ("/list/terms", "/list/patterns", "/growth", "/audit", "/variants", "/run"):
        assert "Add your first seeds" in pages[address]


def test_text_labels_and_ids_stay_text_in_every_view():
    names = [f"{name} <b>" for name in ("Ada", "Grace", "Edith")]
    texts = [f"{ATTACK} Then {name} was hired by Acme {ATTACK}." for name in [*names, "Mary"]]
    records = [{"id": f"{ATTACK}{n}", "text": t, ATTACK: ATTACK} for n, t in enumerate(texts)]
    corpus = write("a.jsonl", "\n".join(map(json.dumps, records)))
    seeds = {ATTACK: [*names, "Then [X] was hired"], f"'{ATTACK}": [f"{names[0]}\tAcme"]}
    with Project.init(seeds=seeds, corpus=corpus, **OFFLINE) as project:
        project.iterate(1)
    with serving() as client:
        pages = crawl(client)
        pages["notice"] = shown(client, "/reject", text=names[1], label=ATTACK)
        pages["fault"] = shown(client, f"/document?id={ATTACK}", 400)

    assert views_in(pages) >= {"graph", "growth", "why", "document", "pairs", "try", "audit"}
    assert [a for a, page in pages.items() if re.search("<script>al|<img src=x|a <b>", page)] == []
    assert "&lt;script&gt;" in pages["/graph"]


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil:80"])
def test_another_host_is_told_nothing(client, host):
    for address in ("/list/terms", "/static/page.css", "/nowhere"):
        response = client.get(address, headers={"Host": host})

        assert response.status_code == 403
        assert "patterns.db" not in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_change_nothing(client, headers):
    form = {"text": "Monday", "label": "people"}
    rules = [rule for rule in client.application.url_map.iter_rules() if "POST" in rule.methods]

    assert {client.post(r.rule, data=form, headers=headers).status_code for r in rules} == {403}
    assert client.get("/accept", query_string=form).status_code == 405
    assert "Monday" not in column("select term from terms")


def test_the_page_loads_nothing_from_elsewhere_and_leads_nowhere_else(client):
    policy = client.get("/growth").headers["Content-Security-Policy"]

    assert set(re.findall(r"(?<=[a-z] )[^;]+", policy)) == {"'self'", "'none'"}
    for back in ("//evil.example", "/\\evil.example", "https://evil.example", "/\t/evil.example"):
        assert client.post("/undo", data={"back": back}).location == "/"


def test_faults_are_explained_without_talk_of_commands(client):
    page = shown(client, "/undo", back="/growth")

    assert "There is no decision to undo." in page
    assert "bootie rewind" not in page
    assert "would match everything" in shown(client, "/try?q=[X]")
    assert "needs some text and a label" in shown(client, "/seeds", text=" ", label="people")
    assert "no column" in shown(client, "/list/terms?sort=1;drop table gold", 400)
    assert "could not be understood" in shown(client, "/run", 400, n="-1", per_iteration=1)


def test_why_not_is_worked_out_only_when_asked_for(client):
    assert "It occurs" not in shown(client, "/why?text=kettles")
    assert "It occurs" in shown(client, "/why?text=kettles&why_not=1")


def test_lists_stay_open_and_answers_wait_while_the_project_changes(client):
    release = Event()
    client.application.extensions["worker"].change("Pondering", lambda _: release.wait() and None)
    try:
        listed, waiting = shown(client, "/list/terms"), client.get("/")
        refused = shown(client, "/accept", text="Monday", label="people", back="/list/terms")
    finally:
        release.set()

    assert "Pondering" in listed
    assert waiting.status_code == 202
    assert "Try again when it is done." in refused


def test_a_run_can_be_stopped_and_iterations_set_aside(client):
    worker, release = client.application.extensions["worker"], Event()
    worker.change("Pondering", lambda _: release.wait() and None)
    worker.iterate(5, 10)
    try:
        stopping = shown(client, "/stop", back="/")
    finally:
        release.set()
    page = shown(client, "/rewind", iteration=1, back="/growth")

    assert "Stopping after this one" in stopping
    assert "Set aside 2 iterations." in page


def test_lists_are_searched_sorted_and_paged(project):
    project.add("Émile Zürcher", "50%", label="people")
    pages = [project.browse("terms", sort="-mentions", page=n) for n in (1, 2)]
    rows = pages[0].rows + pages[1].rows

    def found(**options):
        return [row["term"] for row in project.browse("terms", **options).rows]

    assert (pages[0].last, len(rows)) == (2, len(project.terms()))
    assert [r["mentions"] for r in rows] == sorted((r["mentions"] for r in rows), reverse=True)
    assert found(search="éMILE ZÜR") == ["Émile Zürcher"]
    assert found(search="%") == ["50%"]
    assert "Thornmouth" in found(label="places", status="seed")
    assert found(label="people", search="Thornmouth") == []
    assert project.browse("terms", page=10**30).number == 1
    assert "kelp" in project.browse("documents", search="KELP").rows[0]["excerpt"].lower()


def test_growth_adds_up_and_shows_what_was_since_rejected(project):
    first = project.growth()["people"][0]
    project.reject(first.promoted[0]["text"])
    course = project.growth()["people"]

    assert course[-1].total == sum(len(each.promoted) for each in course) > first.total
    assert course[0].lost == first.lost + 1


def test_the_graph_joins_pairs_under_their_canonical_names(project, client):
    project.add("Diakhoum\tNettlewick Dairies", label="works for")
    assert len(project.graph(search="diakhoum")) == 2

    shown(client, "/merge", text="Diakhoum", canonical="Amara Diakhoum", back="/graph")

    assert [edge.head for edge in project.graph(search="diakhoum")] == ["Amara Diakhoum"]


def test_no_two_names_overlap_in_a_graph_with_cycles_and_shortcuts():
    links = ["ab", "bc", "ca", "ac", "ad", "ed", "cd", "xy", "zz"]
    large, small = clusters([Edge(a, b, "knows", 1, 1, (a, b)) for a, b in links])

    assert (len(large.arrows), len(small.arrows)) == (7, 1)
    assert sum(arrow.is_backward for arrow in large.arrows) == 1
    for first, second in combinations(large.nodes, 2):
        assert abs(first.y - second.y) >= 30 or abs(first.x - second.x) > first.width


def test_saved_gold_scores_as_its_download_does(project, client, bootie):
    assert "no saved gold" in bootie("evaluate", status=1).stderr
    for row in project.browse("documents").rows:
        found = project.passage(row["document"])
        if found.relations:
            project.save_gold(row["document"], found.spans, found.relations)
    write("gold.jsonl", client.get("/gold.jsonl").data)

    saved = json.loads(bootie("evaluate", "--json").stdout)

    assert saved["overall"]["recall"] > 0.9
    assert saved["relations"]["overall"]["right"] > 0
    assert saved["labels"] == project.evaluate("gold.jsonl").labels


def test_only_the_checked_part_of_a_long_document_is_gold_and_trains(small, bootie):
    small("".join(f"Then Ada met {n} 🙂 Grace.\r\n" for n in range(600)), *QUICK, people=["Ada"])
    with PageProject() as project:
        parts = [project.passage("corpora/a.txt", n) for n in (1, 2, 3)]
        start = parts[1].text.index("Grace")
        project.save_gold("corpora/a.txt", [(start, start + 5, "people")], part=2)
        (record,) = project.gold()

        assert "".join(part.text for part in parts) == parts[0].document.text
        assert project.passage("corpora/a.txt", at=parts[1].start).is_gold
        assert (record["text"], record["spans"][0]["text"]) == (parts[1].text, "Grace")
        assert "and 1 gold mention." in bootie("train", "--gold", "--entropy-weight", 0).stdout
        project.discard_gold("corpora/a.txt", 2)
        assert project.gold() == []


@pytest.mark.parametrize(
    ("spans", "relations", "fault"),
    [
        ([(0, 10**6, "people")], [], "not a span"),
        ([(0, 3, "people"), (2, 4, "people")], [], "overlap"),
        ([(0, 3, "")], [], "no label"),
        ([(0, 3, "people")], [(0, 1, "works for")], "not a relation"),
    ],
)
def test_impossible_gold_is_refused(project, spans, relations, fault):
    with pytest.raises(BootieError, match=fault):
        project.save_gold(STORY, spans, relations)


def test_gold_for_a_text_that_has_since_changed_is_refused(project, client):
    form = {"id": STORY, "digest": "old", "spans": '[[0, 3, "people"]]', "relations": "[]"}

    assert "has changed" in client.post("/gold", data=form).json["fault"]
    assert project.gold() == []


def test_a_busy_port_and_a_missing_project_are_explained(project, bootie):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

        assert f"Port {port} is in use" in bootie("review", "--port", port, status=1).stderr
    assert "no project at" in bootie("review", "--db", "other.db", status=1).stderr


def test_ctrl_c_ends_quietly_with_the_mentions_up_to_date(project):
    command = [COMMAND, "review", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            build_opener(ProxyHandler({})).open(f"{url}accept", b"text=Monday&label=places")
        finally:
            server.send_signal(signal.SIGINT)
        errors = server.stderr.read()

    assert url.startswith("http://127.0.0.1:")
    assert (server.returncode, "Traceback" in errors) == (0, False)
    assert column("select mentions from terms where term = 'Monday'")[0] > 0


def test_other_commands_do_not_import_the_web_framework():
    script = "import sys, bootie.cli; assert not {'flask', 'waitress'} & set(sys.modules)"

    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
