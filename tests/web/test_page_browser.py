"""The review page's main paths, in headless Chromium.

They are one test, so that however the tests are shared out, only one browser is started.
"""

import runpy
from contextlib import contextmanager
from threading import Thread

from conftest import ROOT, column, rows, write
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from bootie import Project
from bootie.web.app import create_app
from bootie.web.worker import Worker

AWKWARD = "🙂🙂 News\r\n\r\nOn <b>Friday</b> 👩‍🔬 Zoë Quist joined Acme Works in Thornmouth.\r\n"
OFFLINE = {"model": "blank:en", "encoder": "none", "workers": 1}
# Where some words of the document are on the screen.
PLACE = """words => {
    const nodes = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
    while (!nodes.nextNode().data.includes(words));
    const range = new Range(), start = nodes.currentNode.data.indexOf(words);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + words.length);
    return range.getBoundingClientRect().toJSON();
}"""

expect.set_options(timeout=30_000)


def test_a_person_can_work_in_the_page():
    on_path = runpy.run_path(ROOT / "scripts/install_chromium.py")["on_path"]
    corpus = [ROOT / "corpora", write("awkward.txt", AWKWARD)]
    Project.init(corpus=corpus, **OFFLINE).close()
    topics = ROOT / "samples/topics"
    Project.init("topics.db", task="topics", seeds=topics, corpus=corpus, **OFFLINE).close()
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=on_path()).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        with visiting(page, "patterns.db"):
            start_from_nothing(page)
            answer_by_keyboard(page)
            judge_a_sample(page)
            trace_a_term(page)
            try_a_pattern(page)
            correct_a_document(page)
        with visiting(page, "topics.db"):
            label_words_and_documents(page)

    assert faults == []


@contextmanager
def visiting(page, path):
    worker = Worker(path)
    server = make_server("127.0.0.1", 0, create_app(worker), threaded=True)
    Thread(target=server.serve_forever, args=[0.05]).start()
    try:
        page.goto(f"http://127.0.0.1:{server.port}/")
        yield
        page.goto("about:blank")  # Or it might ask a stopped server what it is doing.
    finally:
        server.shutdown()
        worker.close()


def start_from_nothing(page):
    for label in ("people", "places"):
        lines = (ROOT / f"seeds/{label}.txt").read_text(encoding="utf-8").splitlines()
        add_seeds(page, label, *(line for line in lines if not line.startswith("#")))
    add_seeds(page, "works for", "Amara Diakhoum -> Nettlewick Dairies")
    page.get_by_role("button", name="Look for more").click()

    expect(page.get_by_role("heading", name="Finished 3 iterations")).to_be_visible()
    expect(page.locator(".finds")).to_have_count(3)


def answer_by_keyboard(page):
    go(page, "Questions")
    page.wait_for_load_state()
    page.get_by_label("Show one label").select_option("people")
    page.wait_for_url("**/?label=people")
    first = press(page, "a", "Accepted")
    second = press(page, "r", "Rejected")
    assert (statuses(first), statuses(second)) == ({"people": "accepted"}, {"people": "rejected"})

    press(page, "u", "Took back")
    assert press(page, "2", "as places") == second
    assert statuses(second)["places"] == "accepted"

    skipped = press(page, "s")
    expect(page.locator(".ask")).not_to_contain_text(skipped)


def judge_a_sample(page):
    go(page, "Accuracy")
    press(page, "a", "as right")
    press(page, "r", "as wrong")

    expect(page.locator(".precision")).to_contain_text("50%")


def trace_a_term(page):
    term = column("select term from terms where status = 'promoted' order by iteration")[0]
    go(page, "Terms")
    page.keyboard.press("/")
    page.keyboard.type(f"{term}\n")
    page.wait_for_url("**/terms?q=*")
    page.get_by_role("link", name=term, exact=True).click()

    expect(page.locator(".descent .box").first).to_contain_text("your seed")
    expect(page.locator(".descent .box").last).to_contain_text(term)


def try_a_pattern(page):
    go(page, "Try a pattern")
    page.get_by_label("What to try").fill("reporters in [X]")
    page.keyboard.press("Enter")
    expect(page.locator(".sentences mark").first).to_be_visible()
    assert "reporters in [X]" not in column("select pattern from patterns where status = 'seed'")

    page.get_by_label("Label").fill("places")
    page.get_by_role("button", name="Add as a seed").click()
    expect(page.locator(".notices")).to_contain_text("Added 1 seed to places.")


def correct_a_document(page):
    go(page, "Documents")
    page.get_by_role("link", name="awkward.txt").click()
    picker, marks = page.locator("#picker"), page.locator("#text mark")
    page.wait_for_load_state()
    for _ in range(marks.count()):
        marks.first.click()
        picker.get_by_role("button", name="Remove").click()
    drag_over(page, "oë Qui")
    page.keyboard.press("2")
    marks.first.click()
    picker.get_by_role("button", name="people").click()
    drag_over(page, "Acme")
    picker.get_by_label("A new label").fill("firms")
    page.keyboard.press("Enter")
    marks.first.click()
    picker.get_by_role("button", name="works for").click()
    marks.last.click()
    expect(page.locator("#relations li")).to_have_count(1)
    drag_over(page, "Acme", "Works")
    picker.get_by_role("button", name="firms").click()
    drag_over(page, "Friday")
    page.keyboard.press("1")
    page.keyboard.press("u")
    page.keyboard.press("g")
    expect(page.get_by_role("heading", name="Saved as gold")).to_be_visible()

    with Project() as project:
        (gold,) = project.gold()
    spans = [(AWKWARD[span["start"] : span["end"]], span["label"]) for span in gold["spans"]]
    assert spans == [("Zoë Quist", "people"), ("Acme Works", "firms")]
    assert gold["relations"] == [{"head": 0, "tail": 1, "label": "works for"}]


def label_words_and_documents(page):
    expect(page.locator(".question")).to_have_count(2)
    keyword = press(page, "a", "Accepted")
    with page.expect_navigation():
        page.keyboard.press("ArrowRight")
    with page.expect_navigation():
        page.keyboard.press("a")

    accepted = "select kind, text from standing where status = 'accepted'"
    assert dict(rows(accepted, db="topics.db")).keys() == {"term", "document"}
    assert ("term", keyword) in rows(accepted, db="topics.db")


def go(page, view):
    with page.expect_navigation():
        page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", name=view, level=1)).to_be_visible()


def add_seeds(page, label, *lines):
    page.get_by_label("Examples").fill("\n".join(lines))
    page.locator("input[name=label][list]").fill(label)
    page.get_by_role("button", name="Add seeds").click()
    expect(page.locator(".notices")).to_contain_text(f"to {label}.")


def press(page, key, notice=""):
    """Answer the question on the screen, and return what it was about."""
    asked = page.locator(".active .ask strong").inner_text()
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.locator(".notices")).to_contain_text(notice)
    return asked


def drag_over(page, first, last=None):
    start, end = (page.evaluate(PLACE, words) for words in (first, last or first))
    page.mouse.move(start["left"] + 1, start["top"] + 8)
    page.mouse.down()
    page.mouse.move(end["right"] - 1, end["top"] + 8)
    page.mouse.up()
    expect(page.locator("#picker")).to_be_visible()


def statuses(term):
    return dict(rows("select label, status from standing where text = ?", term))
