"""The command that serves the review page."""

import signal
import webbrowser
from contextlib import suppress

import click

from bootie.cli import options
from bootie.cli.output import note, say


@click.command()
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    help="The port to listen on.  [default: 8765, or any that is free]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.db
def review(db: str, port: int | None, no_browser: bool) -> None:
    """Review, explore and steer the project in a local web page."""
    from bootie.web.server import Server

    # Being told to end is as good as Ctrl-C: the mentions must be brought up to date.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = Server(db, port)
    with suppress(KeyboardInterrupt):
        say(f"Reviewing {db} at {server.url}")
        note("Press Ctrl-C to stop.")
        if not no_browser:
            server.open_with(webbrowser.open)
        server.run()
    note("Finishing. Your answers are already saved, so another Ctrl-C loses none.")
    server.close()
