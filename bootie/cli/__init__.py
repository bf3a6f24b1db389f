"""The command line: the only code that prints or exits."""

import errno
import logging
from typing import Any

import click

from bootie.cli import attributes, build, deploy, look, steer
from bootie.cli.output import bars_for_stages, note
from bootie.cli.steer import audit, merge, queue, review, separate, variants
from bootie.errors import BootieError
from bootie.safe_text import harmless


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        logger, notices = logging.getLogger("bootie"), _Notices()
        logger.addHandler(notices)
        try:
            with bars_for_stages():
                return super().invoke(ctx)
        except BootieError as error:
            raise click.ClickException(harmless(str(error))) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly for "bootie terms | head".
                raise
            raise click.ClickException(harmless(str(error))) from error
        finally:
            logger.removeHandler(notices)


main = _Commands(
    "bootie",
    help="Grow lexicons, readable patterns and a tagger from a few examples and raw text.",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    commands=[
        build.init,
        build.iterate,
        look.status,
        look.terms,
        look.patterns,
        look.pairs,
        attributes.attributes,
        look.why,
        look.search,
        build.add,
        build.remove,
        build.switch,
        steer.accept,
        steer.reject,
        queue,
        audit,
        variants,
        merge,
        separate,
        steer.undo,
        steer.rewind,
        review,
        deploy.tag,
        deploy.train,
        deploy.evaluate,
        deploy.export,
    ],
)

click.version_option(package_name="bootie")(main)
