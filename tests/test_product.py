"""What ships, what it may touch, and the projects of other releases."""

import os
import socket
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest
from conftest import COMMAND, QUICK, ROOT, state, write

from bootie import Project


def test_the_wheel_has_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    files = (path for path in (ROOT / "bootie").rglob("*.*") if path.suffix != ".pyc")

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = set(wheel.namelist())

    assert {path.relative_to(ROOT).as_posix() for path in files} <= shipped
    assert "bootie/py.typed" in shipped
    assert any(name.endswith("/LICENSE") for name in shipped)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ite", "plain,iterate"),
        ("iterate --method ba", "plain,basilisk"),
        ("init --corpus c", "file,c"),
    ],
)
def test_completion(typed, offered):
    asking = {"COMP_WORDS": f"bootie {typed}", "COMP_CWORD": str(len(typed.split()))}
    env = os.environ | asking | {"_BOOTIE_COMPLETE": "bash_complete"}

    assert subprocess.check_output([COMMAND], env=env, text=True).split() == [offered]


def test_once_the_models_are_here_nothing_reaches_the_network(trained, bootie, monkeypatch):
    from bootie.models.encoder import _loaded

    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    _loaded.cache_clear()

    write("a.html", '<img src="https://example.org/a.png">Idris Maalouk was hired.')
    bootie("init", "--seeds", ROOT / "seeds", "--corpus", "a.html", "--db", "new.db")
    for command in (["iterate", "--db", "new.db"], ["train"], ["tag", "a.html"]):
        bootie(*command)

    assert attempts == []


def test_onnxruntime_is_imported_only_with_its_telemetry_off(sample, tmp_path_factory):
    """The hook is in every process, and ends one before it could report anything."""
    hook = write(
        tmp_path_factory.mktemp("hook") / "sitecustomize.py",
        "import os, sys\n"
        "def check(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        os.environ.get('ORT_DISABLE_TELEMETRY') == '1' or os._exit(9)\n"
        "        print('checked', file=sys.stderr)\n"
        "sys.addaudithook(check)\n",
    )
    env = os.environ | {"PYTHONPATH": str(hook.parent), "ORT_DISABLE_TELEMETRY": "0"}

    new = write("new.txt", "Ada Reed was hired.")
    subprocess.run([COMMAND, "add", "--corpus", new], check=True, capture_output=True)
    result = subprocess.run([COMMAND, "iterate"], env=env, capture_output=True, text=True)

    assert (result.returncode, result.stderr) == (0, "checked\n")
    importers = (
        p for p in (ROOT / "bootie").rglob("*.py") if "import onnxruntime" in p.read_text("utf-8")
    )
    assert [path.name for path in importers] == ["encoder.py"]


def test_a_newer_project_is_named_and_left_alone(small, bootie):
    small("Ada left.", *QUICK, people=["Ada"])
    with Project() as project:
        project.db["_sqlite_migrations"].insert({"migration_set": "bootie", "name": "m999_later"})
    before = state()

    for command in ("terms", "iterate"):
        assert "a newer bootie" in bootie(command, status=1).stderr
    assert state() == before


@pytest.mark.parametrize(
    "command", [["terms"], ["iterate"], ["search", "said"], ["tag", "corpora"]]
)
@pytest.mark.parametrize("kept", [200, 50_000])
def test_a_project_that_was_cut_short_is_called_damaged(sample, bootie, command, kept):
    os.truncate("patterns.db", kept)

    assert "patterns.db is damaged" in bootie(*command, status=1).stderr


def test_a_damaged_parse_is_named(sample, bootie):
    with Project() as project:
        project.db.execute("update parses set arrays = substr(arrays, 1, 900)")

    assert "patterns.db is damaged" in bootie("iterate", status=1).stderr


def test_a_read_only_project_can_be_read_and_says_why_it_cannot_change(sample, bootie, monkeypatch):
    from bootie.store import connection

    # Permissions do not stop root, who may be running this.
    connect = connection._connect
    monkeypatch.setattr(connection, "_connect", lambda path, mode: connect(path, "ro"))

    assert "Idris Maalouk" in bootie("terms").stdout
    assert "is read-only" in bootie("iterate", status=1).stderr
    assert Path("patterns.db").exists()


def test_no_import_goes_in_a_circle_even_inside_a_function():
    graph = grimp.build_graph("bootie", cache_dir=None)

    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    assert "bootie.project" in TopologicalSorter(imports).static_order()
