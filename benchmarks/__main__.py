import logging
import tempfile
from pathlib import Path

import click

from benchmarks import (
    attributes,
    commands,
    gold,
    learners,
    methods,
    page,
    relations,
    reliability,
    speed,
    steering,
    tagging,
    terms,
    topics,
    wide,
)
from benchmarks.corpora import Corpora

SUITES = {
    "wide": wide.rows,
    "wide-alone": wide.alone_rows,
    "wide-tagger": wide.tagger_rows,
    "terms": terms.rows,
    "methods": methods.rows,
    "tagging": tagging.rows,
    "gold": gold.rows,
    "topics": topics.rows,
    "lone-topics": topics.lone_rows,
    "topic-methods": topics.method_rows,
    "attributes": attributes.rows,
    "relations": relations.rows,
    "steering": steering.rows,
    "learners": learners.rows,
    "graphs": learners.graph_rows,
    "kills": reliability.kill_rows,
    "installs": reliability.install_rows,
    "speed": speed.rows,
    "growth": speed.growth_rows,
    "start": speed.start_rows,
    "commands": commands.rows,
    "method-speed": commands.method_rows,
    "page": page.rows,
    "attribute-speed": attributes.speed_rows,
    "graph-speed": learners.speed_rows,
    "tagging-speed": tagging.speed_rows,
}


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(SUITES)), help="Run these suites.")
@click.option("--cache", type=click.Path(exists=True, path_type=Path), help="Where fit worked.")
def main(data: Path, cache: Path | None, only: tuple[str, ...]) -> None:
    """Measure bootie on the corpora in DATA, and print a Markdown table for each suite."""
    logging.getLogger("bootie").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        corpora = Corpora(data, cache or Path(folder))
        for suite in only or SUITES:
            click.echo(f"\n## {suite}\n")
            for number, row in enumerate(SUITES[suite](corpora)):
                cells = (f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row)
                click.echo(f"| {' | '.join(cells)} |")
                if number == 0:
                    click.echo("| --- " * len(row) + "|")


main()
