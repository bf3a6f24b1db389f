"""Running batches on a Dask cluster, whose machines need share no disk with this one."""

import logging
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from bootie.errors import BootieError
from bootie.parallel.installed import Versions, installed

SECONDS_TO_CONNECT, SECONDS_FOR_A_WORKER = 10, 60

# A spaCy pipeline is not safe to share between a worker's threads.
_one_at_a_time = threading.Lock()


try:
    import cloudpickle
    import dask
    import distributed
except ImportError as error:
    raise BootieError(
        "--scheduler needs Dask, which is not installed.\n"
        "Install bootie with its cluster extra: pip install '.[cluster]' in bootie's folder."
    ) from error


@contextmanager
def connected(address: str, model: str | None) -> Iterator[Cluster]:
    """Connect to a scheduler, if its workers have the same programs and model as this machine."""
    if model and Path(model).is_absolute():
        raise BootieError(
            f"The model {model} is a folder, which a cluster's workers cannot read.\n"
            'Make it a package with "spacy package", install that everywhere, and give its name '
            'to "bootie init --model". Or leave out --scheduler.'
        )
    if None in (wanted := installed(model)).values():
        raise BootieError(
            f'The spaCy pipeline "{model}" is not installed on this machine.\n'
            "Install it here as well as on the workers, so that they can be compared."
        )
    try:
        # A client that is given a malformed address hangs as it closes.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BootieError(
            f"No Dask scheduler answers at {address}.\n"
            'Give --scheduler the address that "dask scheduler" printed, as in tcp://HOST:8786.'
        ) from error
    try:
        cluster = Cluster(client, address, model, wanted)
        cluster.check()
        yield cluster
    finally:
        # If the scheduler has gone, Dask would log a traceback above our own message.
        with distributed.utils.silence_logging_cmgr(logging.CRITICAL):
            client.close()


class Cluster:
    def __init__(
        self, client: distributed.Client, address: str, model: str | None, wanted: Versions
    ) -> None:
        self._client, self._address, self._model, self._wanted = client, address, model, wanted

    def size(self) -> int:
        """Count the workers, which may come and go."""
        with self._explaining_faults():
            return len(self._client.nthreads())

    def starter(self, function: Callable[[Any], Any]) -> Callable[[Any], Callable[[], Any]]:
        """Return what starts the function on a batch, and gives a way to wait for the result."""
        # A tagger may be large, so it is sent once. As a task's result it outlives any worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
            sent = self._submit(bytes, cloudpickle.dumps(function))

        def start(batch: Any) -> Callable[[], Any]:
            # As bytes, or Dask would search every list and tuple in the batch for tasks.
            future = self._submit(_run, self._model, self._wanted, sent, pickle.dumps(batch))
            return partial(self._result, future)

        return start

    def _submit(self, *call: Any) -> distributed.Future:
        with self._explaining_faults():
            return self._client.submit(*call, pure=False)

    def _result(self, future: distributed.Future) -> Any:
        with self._explaining_faults():
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=SECONDS_TO_CONNECT)
                # Dask would wait without end for the last worker to be replaced.
                self._wait_for_a_worker()

    def check(self) -> None:
        with self._explaining_faults():
            try:
                self._client.run_on_scheduler(_installed_there, None)
            except ImportError, AttributeError:
                _compare(f"scheduler at {self._address}", {}, self._wanted)
            self._wait_for_a_worker()
            answers = self._client.run(_installed_there, self._model, on_error="return")
        for worker, found in sorted(answers.items()):
            # One that has just died is no fault. One that cannot import the question has no bootie.
            if not isinstance(found, OSError):
                _compare(f"worker {worker}", found if isinstance(found, dict) else {}, self._wanted)

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError as error:
            raise BootieError(
                f"The scheduler at {self._address} has no workers.\n"
                f'Start some with "dask worker {self._address}", and try again.'
            ) from error

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise BootieError(
                f"One batch ended several workers of the scheduler at {self._address}.\n"
                "See their logs: they may need a higher --memory-limit."
            ) from error
        except Exception as error:
            is_lost = isinstance(error, CancelledError | distributed.comm.CommClosedError)
            if not is_lost and self._client.status == "running":
                raise
            raise BootieError(
                f"The scheduler at {self._address} has stopped answering.\n"
                "Start it again, and then repeat this command."
            ) from error


def _run(model: str | None, wanted: Versions, function: bytes, batch: bytes) -> Any:
    # This worker may have joined since the others were checked.
    _compare(f"worker {distributed.get_worker().address}", _installed_there(model), wanted)
    with _one_at_a_time:
        return pickle.loads(function)(pickle.loads(batch))


@cache
def _installed_there(model: str | None) -> Versions:
    """Look only once: a worker keeps what it has loaded, whatever is installed later."""
    return installed(model)


def _compare(who: str, found: Versions, wanted: Versions) -> None:
    for name, version in wanted.items():
        if found.get(name) != version:
            has = f"has {name} {found[name]}" if found.get(name) else f"lacks {name}"
            raise BootieError(
                f"The {who} {has}, and this machine has {name} {version}.\n"
                "Install the same there, and start it again."
            )
