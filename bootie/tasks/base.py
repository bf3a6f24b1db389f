"""What every task has in common, and the registry of them.

A task is a folder here with a `spec.py` that lists its `SPECS`. The spec is light to import, and
answers what needs no corpus in memory. The `Task` that it opens does the rest.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sqlite_utils import Database

from bootie.entries import Entry, Kind, Named
from bootie.errors import BootieError, quoted
from bootie.readers.formats import Reading
from bootie.results import Evaluation, Explanation, Infoboxes, Search, Training
from bootie.store import connection, reports

if TYPE_CHECKING:
    from bootie.index.mentions import PartSearch, SampleMentions
    from bootie.loop.iteration import Quota, Step
    from bootie.loop.questions import Asked
    from bootie.parallel.workers import Workers
    from bootie.readers.documents import Document


class TaskSpec(ABC):
    name: str
    methods: ClassVar[Sequence[str]]  # With the default first.
    exports: ClassVar[Mapping[str, str]]  # Each format's writer, as "module:function".
    nouns: ClassVar[Mapping[str, str]] = {}  # Its own words for "term" and "document".
    growth = 0.0  # With --until-done, the quota as a share of what has been promoted.

    takes_seeds = True
    needs_words = False  # From --word.
    finds_spans = False  # It has patterns, relations, gold and a tagger, and learns from a sample.
    labels_documents = False  # A document's id can be accepted, rejected or explained.
    fills_values = False
    needs_grammar = True
    uses_pipeline = True  # Whether spaCy reads all its text.

    @abstractmethod
    def open(self, db: Database) -> Task: ...

    @abstractmethod
    def settings(self, model: str, encoder: str | None, words: list[str]) -> dict[str, Any]:
        """Choose a new project's encoder, having made sure that it loads."""

    def part_search(self) -> type[PartSearch] | None:
        """Return what finds the lexicon's mentions in a part of the corpus, if it has any."""
        return None

    def record_checker(self, db: Database) -> Callable[[Document], object]:
        """Return what finds a fault in a record's other fields, before anything is parsed."""
        return lambda document: None

    def check(self, db: Database, new: Sequence[Entry], *, is_new_project: bool) -> None:  # noqa: B027
        """Refuse any new seeds, decisions or settings that the task cannot use."""

    def useful_methods(self, db: Database) -> list[str]:
        """List the methods that would make a difference to a project."""
        return list(self.methods)

    # A task whose results are not in the log overrides the next four. None leaves it to the log.

    def decide(self, db: Database, things: Sequence[Named], status: str) -> list[Entry] | None:
        return None

    def explain(self, db: Database, text: str) -> Explanation | None:
        return None

    def infoboxes(self, db: Database, label: str | None) -> Infoboxes | None:
        return None

    def given_values(self, document: Document) -> Mapping[str, str]:
        return {}

    def chosen_method(self, name: str | None) -> str:
        if name is not None and name not in self.methods:
            raise BootieError(
                f'There is no method "{name}" for {self.name}.\n'
                f"Choose from {quoted(self.methods, 30)}."
            )
        return name or self.methods[0]

    def last_method(self, db: Database) -> str:
        return self.chosen_method((reports.last_iteration(db) or {}).get("method"))


class Task(ABC):
    """A project's corpus in memory. Each method is called inside a transaction."""

    def __init__(self, spec: TaskSpec, db: Database) -> None:
        self.spec, self.db = spec, db

    def method_for(self, name: str) -> str:
        """Return the method that runs when one is asked for."""
        return name

    @abstractmethod
    def step(self, method: str, quota: Quota) -> Step:
        """Work out the next iteration, and write nothing."""

    def save(self, mentions: SampleMentions) -> None:  # noqa: B027
        """After an iteration, store the mentions of what is now held, and any new vectors."""

    def questions(self) -> list[Asked]:
        return []

    @abstractmethod
    def search(self, text: str, limit: int, in_sample: bool) -> Search: ...

    def why_not(self, kind: Kind, text: str) -> list[str]:
        return []

    @abstractmethod
    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Any]:
        """Read the project now, and tag the documents as their results are wanted."""

    @abstractmethod
    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation: ...

    def train(
        self,
        gold: Any,
        saved: list[Any],
        reading: Reading,
        rename: Mapping[str, str],
        **options: Any,
    ) -> Callable[[], Training]:
        """Fit a tagger, and return what stores it. Only that needs to lock the project."""
        raise BootieError(
            f'Only terms have a tagger to train.\nFor {self.spec.name}, use "bootie iterate".'
        )


@cache
def specs() -> dict[str, TaskSpec]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/spec.py"))
    modules = (import_module(f"{__package__}.{folder}.spec") for folder in reversed(folders))
    return {spec.name: spec for module in modules for spec in module.SPECS}


def spec_named(name: str) -> TaskSpec:
    if name not in specs():
        raise BootieError(f'There is no task "{name}".\nChoose from {quoted(list(specs()))}.')
    return specs()[name]


def spec_of(db: Database) -> TaskSpec:
    return spec_named(connection.task(db))
