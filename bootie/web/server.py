"""Serving the page, to this machine only."""

import errno
import logging
import socket
import sys
from collections.abc import Callable
from threading import Thread

from waitress.server import create_server

from bootie.errors import BootieError
from bootie.project import Project
from bootie.project.base import PathLike
from bootie.web.app import create_app
from bootie.web.worker import Worker

LOOPBACK, USUAL_PORT = "127.0.0.1", 8765
# SQLite gives up the interpreter for every row, and would wait 5 ms a time for the worker.
SWITCH_SECONDS = 0.0002


class Server:
    def __init__(self, path: PathLike, port: int | None) -> None:
        Project(path).close()  # A missing project is reported before a port is taken.
        listener = _listen(port)
        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        self._worker = Worker(path)
        app = create_app(self._worker)
        # Later they would be compiled while the corpus loads, and keep the first visits waiting.
        for name in app.jinja_env.list_templates():
            app.jinja_env.get_template(name)
        self._server = create_server(app, sockets=[listener], ident="bootie")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def open_with(self, browser: Callable[[str], object]) -> None:
        # A browser that runs in the terminal does not return until it is closed.
        Thread(target=browser, args=[self.url], daemon=True).start()

    def run(self) -> None:
        """Serve until Ctrl-C."""
        sys.setswitchinterval(SWITCH_SECONDS)
        self._worker.prepare()
        self._server.run()

    def close(self) -> None:
        self._server.close()
        self._worker.close()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        fault = "is in use" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise BootieError(
            f"Port {port} {fault}.\nGive another --port, or leave it out for one that is free."
        ) from error
