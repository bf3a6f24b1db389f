import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

from conftest import COMMAND, ROOT, column

from bootie.cli import main
from bootie.tasks.base import specs

METHODS = {name for spec in specs().values() for name in spec.methods}
FORMATS = {name for spec in specs().values() for name in spec.exports}

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def run(program, arguments):
    command = [Path(COMMAND).with_name(program), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_examples_run_and_show_what_they_say(sample, bootie):
    Path("patterns.db").unlink()
    shutil.copytree(ROOT / "samples", "samples")
    printed, shown = "", ""
    for line in "".join(blocks("console")).splitlines():
        if line.startswith("$ "):
            program, *arguments = shlex.split(line[2:])
            printed += bootie(*arguments).stdout if program == "bootie" else run(program, arguments)
        else:
            shown += line + "\n"
    for example in blocks("python"):
        exec(example, {})

    # Not every word: the encoder's last digits, and so a close call, can differ between processors.
    words = re.findall(r"[A-Za-z]{3,}", shown)
    assert len(words) > 50
    assert sum(word in printed for word in words) > 0.95 * len(words)
    assert "Quillhaven" in column("select term from terms", db="places.db")


def test_every_command_and_method_is_documented():
    assert [name for name in main.commands if not re.search(f"`(bootie )?{name}", MANUAL)] == []
    assert [name for name in (*METHODS, *FORMATS) if f"`{name}`" not in MANUAL] == []


def test_the_command_reference_is_the_help():
    reference = runpy.run_path(str(ROOT / "scripts/write_commands.py"))["reference"]()

    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == reference


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            assert not anchor or anchor in anchors(target), (page.name, name, anchor)
