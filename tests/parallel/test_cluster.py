"""Parsing and tagging on a real Dask cluster, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

import pytest
import spacy
from conftest import QUICK, ROOT, write
from distributed import Client
from index.test_large import travels
from index.test_resume import news, stored

from bootie import BootieError, Project
from bootie.parallel import cluster
from bootie.parallel.workers import Scheduler, in_workers

DASK = str(Path(sys.executable).with_name("dask"))
SAMPLES = ROOT / "samples"
OTHER_TASKS = {
    "topics": (ROOT / "corpora", "--seeds", SAMPLES / "topics"),
    "senses": (SAMPLES / "banks.jsonl", "--seeds", SAMPLES / "senses", "--word", "bank"),
    "attributes": (SAMPLES / "articles.jsonl",),
}


class Machines:
    """A scheduler and its workers, in a folder that has none of the test's files."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self._file = ("--scheduler-file", str(folder / "scheduler.json"))

    def start(self, *command):
        env = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(self.folder), str(ROOT)]),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
            "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s",
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
        }
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        with (self.folder / "log").open("a") as log:
            command = [DASK, *command, *local, *self._file]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, env=env, stderr=log))
        return self.processes[-1]

    def start_worker(self):
        return self.start("worker", "--no-nanny", "--nthreads", "1")

    def client(self):
        return Client(scheduler_file=self._file[1], timeout=60, set_as_default=False)


@contextmanager
def running(folder):
    machines = Machines(folder)
    try:
        machines.start("scheduler", "--port", "0")
        with machines.client() as client:
            machines.address = client.scheduler.address
        yield machines
    finally:
        for process in machines.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster")) as machines:
        package(machines.folder / "en_older", "1.0")
        machines.start_worker()
        yield machines


def package(folder, version):
    write(folder / "__init__.py", "")
    write(folder / "meta.json", json.dumps({"version": version}))


def test_the_result_is_the_same_though_a_worker_is_killed(machines):
    doomed = machines.start_worker()
    with machines.client() as client:
        client.wait_for_workers(2, timeout=60)
    corpus = news(documents=1000)
    options = {"seeds": {"places": ["Oslo"]}, "model": "blank:en", "encoder": "none"}

    def kill(done, total):
        if done > total / 4:
            doomed.kill()

    Project.init(corpus=corpus, scheduler=machines.address, progress=kill, **options).close()
    Project.init("local.db", corpus=corpus, workers=1, **options).close()

    assert doomed.wait(timeout=60) < 0
    assert stored() == stored("local.db")


def test_add_and_tag_give_the_same_as_on_one_machine(machines, bootie):
    news()
    write("first.txt", "Ada flew to Oslo. Bo flew to Rome. Cy flew to Bern.")
    seeds = write("places.txt", "Oslo\nRome\nflew to [X]")
    pairs = write("visits.txt", "Ada\tOslo\n[X] flew to [Y]")
    results = []
    for db, how in (("a.db", ("--scheduler", machines.address)), ("b.db", ("--workers", 1))):
        bootie("init", "--seeds", seeds, "--corpus", "first.txt", *QUICK, "--db", db)
        bootie("train", "--language-model", "none", "--db", db)
        tag = ("tag", "first.txt", "news.jsonl", *how, "--db", db)
        trained, untrained = bootie(*tag).stdout, bootie(*tag, "--untrained").stdout
        bootie("add", "--corpus", "news.jsonl", "--seeds", pairs, *how, "--db", db)
        results.append((trained, untrained, bootie(*tag).stdout, stored(db)))

    assert results[0] == results[1]
    assert all('"label": "places"' in output for output in results[0][:3])
    assert '"label": "visits"' in results[0][2]


def test_mentions_are_found_on_the_cluster(machines, bootie, monkeypatch):
    monkeypatch.setattr("bootie.text.parse.BATCH_CHARACTERS", 1000)
    monkeypatch.setattr("bootie.index.mentions.PART_BYTES", 10_000)
    init = ("init", "--seeds", write("towns.txt", "Ashford\nBelwick"), "--corpus", travels())

    def run(db, *how):
        bootie(*init, *QUICK, *how, "--db", db)
        bootie("iterate", "--sample", 1000, *how, "--db", db)
        return stored(db)

    local = run("local.db", "--workers", 1)
    monkeypatch.setattr("bootie.parallel.workers._in_processes", None)

    assert run("patterns.db", "--scheduler", machines.address) == local
    assert len(local[0]["mentions"]) > 400


@pytest.mark.parametrize("task", OTHER_TASKS)
def test_the_other_tasks_are_the_same_too(machines, bootie, task):
    corpus, *options = OTHER_TASKS[task]
    results = []
    for db, how in (("a.db", ("--scheduler", machines.address)), ("b.db", ("--workers", 1))):
        made = bootie("init", "--task", task, "--corpus", corpus, *options, *how, "--db", db)
        bootie("iterate", "--db", db)
        tagged = bootie("tag", corpus, *how, "--db", db)
        results.append((made.stderr.replace(db, ""), tagged.stderr, tagged.stdout, stored(db)))

    assert results[0] == results[1]
    assert '"score"' in results[0][2]


def test_only_a_few_batches_are_read_ahead(machines):
    endless = count()
    results = in_workers(str, endless, Scheduler(machines.address))

    assert list(islice(results, 3)) == ["0", "1", "2"]
    assert next(endless) < 10
    results.close()


@pytest.mark.parametrize(
    ("model", "fault"), [("en_only_here", "lacks en_only_here"), ("en_older", "has en_older 1.0")]
)
def test_a_worker_without_the_same_model_is_named(machines, small, monkeypatch, model, fault):
    package(Path("installed", model), "2.0")
    monkeypatch.syspath_prepend(Path("installed").absolute())
    options = ("--model", model, "--encoder", "none", "--scheduler", machines.address)

    error = small("Ada left.", *options, status=1).stderr

    assert error.startswith("Error: The worker tcp://127.0.0.1:")
    assert fault in error
    assert f"this machine has {model} 2.0" in error
    assert not list(Path().glob("patterns.db*"))


def test_a_worker_with_another_bootie_is_named(machines, small, monkeypatch):
    monkeypatch.setattr("bootie.parallel.installed._PACKAGE", write("edited/a.py", "").parent)

    error = small("Ada left.", *QUICK, "--scheduler", machines.address, status=1).stderr

    assert error.startswith("Error: The worker tcp://127.0.0.1:")
    assert "this machine has bootie" in error


def test_a_model_in_a_folder_is_refused(machines, small):
    spacy.blank("en").to_disk("model")
    options = ("--model", "model", "--encoder", "none", "--scheduler", machines.address)

    assert "spacy package" in small("Ada left.", *options, status=1).stderr


def test_a_scheduler_without_workers_says_how_to_start_one(small, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(cluster, "SECONDS_FOR_A_WORKER", 0.2)
    with running(tmp_path_factory.mktemp("empty")) as empty:
        error = small("Ada left.", *QUICK, "--scheduler", empty.address, status=1).stderr

    assert f'"dask worker {empty.address}"' in error


def test_a_scheduler_that_dies_midway_is_named(tmp_path):
    with running(tmp_path) as doomed:
        doomed.start_worker()
        results = in_workers(str, count(), Scheduler(doomed.address))
        next(results)
        doomed.processes[0].kill()

        with pytest.raises(BootieError, match=f"{doomed.address} has stopped answering"):
            list(results)


def test_an_unreachable_scheduler_is_named(small, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"

        error = small("Ada left.", *QUICK, "--scheduler", address, status=1).stderr

    assert error.startswith(f"Error: No Dask scheduler answers at {address}.")
    assert "tcp://HOST:8786" in small("Ada left.", *QUICK, "--scheduler", "x://", status=1).stderr


def test_without_dask_the_extra_is_named(machines, small, monkeypatch):
    monkeypatch.delitem(sys.modules, "bootie.parallel.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)

    error = small("Ada left.", *QUICK, "--scheduler", machines.address, status=1).stderr

    assert "[cluster]" in error


def test_workers_and_a_scheduler_do_not_go_together(machines, small):
    options = ("--workers", 2, "--scheduler", machines.address)

    assert "only one" in small("Ada left.", *QUICK, *options, status=1).stderr
