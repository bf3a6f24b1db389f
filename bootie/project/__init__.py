"""The Python interface. Each command is one method of `Project`.

numpy and its kin are imported inside the methods that need them, so that listing is instant.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from typing import Any, Self

from bootie.actions.jobs import methods_for
from bootie.corpus.formats import Reading
from bootie.entries import SEED
from bootie.errors import BootieError, count
from bootie.loop.methods import chosen_method
from bootie.project.base import DEFAULT_PATH, PathLike, Paths, Progress, Seeds
from bootie.project.browsing import Browsing
from bootie.project.looking import Looking
from bootie.project.steering import Steering
from bootie.results import (
    Changes,
    Evaluation,
    Export,
    Filled,
    Iteration,
    Labelled,
    Related,
    Run,
    Stop,
    Tagged,
    Training,
)
from bootie.store import backups, connection, index, log, replaced, reports, tagger, texts
from bootie.store.unfinished import Unfinished

logger = logging.getLogger(__name__)


class Project(Looking, Steering, Browsing):
    """A corpus, its seeds and all that was learned from them, in one SQLite file.

    Faults in the input raise `BootieError` and leave the project as it was. Notices, such as
    files skipped, go to the "bootie" logger.
    """

    @classmethod
    def init(
        cls,
        path: PathLike = DEFAULT_PATH,
        *,
        seeds: Seeds = (),
        corpus: Paths = "corpora",
        task: str = "terms",
        word: str | Iterable[str] = (),
        model: str | None = None,
        encoder: str | None = None,
        force: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Self:
        """Make a project: read the seeds, then parse the corpus and store it.

        `seeds` is files and folders, or lines by label. `reading` takes `text_field`, `id_field`,
        `encoding` and `skip_unreadable`. `progress` gets the characters parsed and their total.
        `scheduler` is the address of a Dask cluster to parse on. An interrupted parse is resumed,
        and with `force` the old project's parse is kept if its text is the same.
        """
        from bootie.actions import ingest, item_checks, setup
        from bootie.actions.index import Indexer
        from bootie.corpus.workers import choose_workers

        path, words = Path(path), [word] if isinstance(word, str) else list(word)
        chosen = choose_workers(workers, scheduler)
        with ExitStack() as stack:
            old = None
            if force and path.exists():
                old = stack.enter_context(closing(connection.open_project(path)))
            parsing = ingest.Parsing(chosen, Unfinished(path, old), progress)
            stack.enter_context(parsing.unfinished.until_stored())
            db = stack.enter_context(connection.creating(path, replace=force))
            given = setup.read_given(task, seeds, corpus, Reading(**reading), path.parent)
            connection.save_settings(db, setup.settings_for(task, words, model, encoder))
            added, _ = setup.take_in(db, given, [], parsing, undoable=False)
            if words:
                item_checks.check_word_occurs(db, words)
            sought = [entry for entry in added if entry.status == SEED]
            Indexer(db, parsing.workers).update(sought, needs_one=True)
            if old is not None:
                replaced.take_vectors(db, old)
        return cls(path)

    def iterate(
        self,
        n: int = 1,
        *,
        per_iteration: int = 10,
        method: str | None = None,
        until_done: bool = False,
        sample: int | None = None,
        settle: bool = True,
        workers: int | None = None,
        scheduler: str | None = None,
        on_iteration: Callable[[Iteration], None] | None = None,
    ) -> Run:
        """Run `n` more iterations, each promoting at most `per_iteration` terms for each label.

        With `until_done`, go on in growing batches until every label is used up. `sample` is how
        many tokens to learn from, now and later. Mentions in the rest of the corpus are found at
        the end, or with `settle=False` are left to `settle`.
        """
        from bootie.actions.index import Indexer
        from bootie.actions.sample import resize
        from bootie.corpus.workers import check_workers, choose_workers, one_thread

        method = chosen_method(self.task, method)
        indexer = Indexer(self.db, choose_workers(workers, scheduler))
        if n < 1 or per_iteration < 1:
            raise BootieError("Nothing was asked for.\nMake n and per_iteration at least 1.")
        check_workers(indexer.workers, None)
        iterations: list[Iteration] = []
        stop = None
        while not stop and (until_done or len(iterations) < n):
            with self._transaction(writes=True):
                if resize(self.db, sample) or not index.is_complete(self.db):
                    self._index(workers=indexer.workers)
                job = self._job  # First, as only the libraries that it has loaded can be limited.
                with one_thread():
                    result = job.iterate(method, per_iteration, until_done)
                indexer.note_iteration()
            if isinstance(result, Stop):
                stop = result
            else:
                iterations.append(result)
                if on_iteration:
                    on_iteration(result)
        if settle:
            with self._transaction(writes=True):
                indexer.update_outside_sample()
        return Run(iterations, stop)

    def add(
        self,
        *texts: str,
        label: str | None = None,
        seeds: Seeds = (),
        corpus: Paths = (),
        replace: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Changes:
        """Add seeds, by text or file, and documents.

        A file's new text replaces its own old text. With `replace`, it also replaces the documents
        of other files that have the same ids.
        """
        from bootie.actions import ingest, seeding, setup
        from bootie.corpus.workers import choose_workers

        self._allow(texts)
        given = setup.read_given(self.task, seeds, corpus or None, Reading(**reading), self._folder)
        if corpus:
            self._started = None  # A record's other fields may change while its text does not.
        unfinished = Unfinished(self._folder / self.path.name)
        parsing = ingest.Parsing(choose_workers(workers, scheduler), unfinished, progress)
        # Adding only seeds leaves an interrupted parse to be resumed later.
        keeping = unfinished.until_stored() if corpus or given.labelled else nullcontext()
        with keeping, self._transaction(writes=True):
            named = seeding.as_seeds(self.db, texts, label)
            added, changes = setup.take_in(
                self.db, given, named, parsing, undoable=True, replace=replace
            )
            self._index(added, parsing.workers)
        if changes.replaced:
            self._erase_copies()
        return changes

    def remove(
        self,
        *texts: str,
        label: str | None = None,
        seeds: Seeds = (),
        documents: Iterable[str] = (),
        corpus: Paths = (),
        encoding: str = "UTF-8",
        purge: bool = False,
    ) -> Changes:
        """Remove seeds, by text or file, and documents, by id or file.

        With `purge`, also erase for good whatever was learned that the corpus no longer has.
        """
        from bootie.actions import ingest, inputs, seeding, setup
        from bootie.actions import purge as purging

        self._allow(texts)
        given = setup.read_given(self.task, seeds, None, Reading(encoding=encoding), self._folder)
        ids = [documents] if isinstance(documents, str) else list(documents)
        with self._transaction(writes=True):
            named = seeding.to_remove(self.db, texts, self._label(label))
            named += given.seeds.seeds + setup.as_seeds(given.labelled)
            removed = seeding.remove_seeds(self.db, named)
            gone = ingest.remove_documents(self.db, ids, inputs.as_paths(corpus), self._folder)
            changes = Changes(len(removed), gone)
            self._index()
            if purge:
                changes, self._started = changes._replace(purged=purging.purge(self.db)), None
        if changes.documents or purge:
            self._erase_copies()
            for backup in backups.of(self._folder / self.path.name):
                logger.warning(f"{backup.name}, an earlier project, may have that text too.")
        return changes

    def switch(
        self,
        *,
        model: str | None = None,
        encoder: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Change the spaCy pipeline or the encoder. Results, decisions and gold all stay."""
        from bootie.actions import ingest, setup
        from bootie.corpus.workers import choose_workers

        unfinished = Unfinished(self._folder / self.path.name)
        parsing = ingest.Parsing(choose_workers(workers, scheduler), unfinished, progress)
        self._started = None
        with unfinished.until_stored() if model else nullcontext(), self._transaction(writes=True):
            setup.switch(self.db, model, encoder, parsing)
            self._index(workers=parsing.workers)

    def rewind(self, iteration: int) -> int:
        """Set aside the iterations after this one, and return how many that was."""
        with self._transaction(writes=True):
            last = log.last_iteration(self.db)
            if not 0 <= iteration <= last:
                raise BootieError(
                    f"The project has {count(last, 'iteration')}, so it cannot go back to "
                    f"{iteration}.\nGive a number from 0 to {last}."
                )
            log.rewind(self.db, iteration)
            self._index()
        return last - iteration

    def train(
        self,
        *,
        gold: Paths = (),
        saved_gold: bool = False,
        rename: Mapping[str, str] | None = None,
        language_model: str | None = None,
        entropy_weight: float | None = None,
        progress: Callable[[str, int, int], None] | None = None,
        **reading: Any,
    ) -> Training:
        """Fit the tagger to the project's own labels, and to any `gold` files.

        With `saved_gold`, it also learns from the documents that were corrected on the review page.
        `rename` maps the gold's labels to the project's. `progress` gets a stage's name, the
        steps that are done, and their total if that is known.
        """
        from bootie.actions.inputs import as_paths
        from bootie.actions.match_gold import gold_documents
        from bootie.actions.term_job import TermJob
        from bootie.actions.train import train
        from bootie.corpus.workers import one_thread
        from bootie.tagging.tagger import to_bytes

        if not isinstance(job := self._job, TermJob):
            raise BootieError(
                f'Only terms have a tagger to train.\nFor {self.task}, use "bootie iterate".'
            )
        # Training only reads, so that others can go on writing for the minutes that it takes.
        with self._transaction(writes=False), one_thread():
            labels, how = reports.labels(self.db), Reading(**reading)
            given = [*as_paths(gold), *self._saved_gold()] if saved_gold else gold
            documents = gold_documents(given, how, labels, rename or {}) if given or rename else []
            workspace, basis = job.workspace, tagger.basis(self.db)
            corpus = texts.text_version(self.db)
            trained = train(
                workspace, documents, language_model, entropy_weight, progress or (lambda *_: None)
            )
        with self._transaction(writes=True):
            tagger.save(self.db, basis, trained.settings, to_bytes(trained.tagger))
            if texts.text_version(self.db) == corpus:
                workspace.embeddings.save()
        return trained.summary

    def tag(
        self,
        paths: Paths = (),
        *,
        texts: Iterable[str] = (),
        untrained: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Iterator[Tagged] | Iterator[Related] | Iterator[Labelled] | Iterator[Filled]:
        """Tag the documents in some files and folders, and then some `texts`, one at a time.

        With `untrained`, use the lexicon and patterns even if there is a trained tagger.
        `progress` gets the characters tagged and their total, or 0 if that is not known.
        """
        from bootie.actions import inputs, tag_progress
        from bootie.corpus.workers import choose_workers

        how = Reading(**reading)
        paths = inputs.as_paths(paths) if paths else []
        documents = inputs.documents(paths, texts, how, self._folder)
        with self._transaction(writes=False):
            tagged = self._job.tag(documents, untrained, choose_workers(workers, scheduler))
        if progress is None:
            return tagged
        total = tag_progress.total_characters(paths, texts, how)
        return tag_progress.reporting(tagged, total, progress)

    def evaluate(
        self,
        gold: Paths = (),
        *,
        rename: Mapping[str, str] | None = None,
        untrained: bool = False,
        **reading: Any,
    ) -> Evaluation:
        """Score what `tag` finds, and the terms of each iteration, against labelled text.

        With no `gold`, use the documents that were corrected on the review page.
        """
        with self._transaction(writes=False):
            given = gold or self._saved_gold()
            return self._job.evaluate(given, Reading(**reading), rename or {}, untrained)

    def compare(
        self, gold: Paths = (), *, methods: Iterable[str] = (), **options: Any
    ) -> Iterator[dict[str, Any]]:
        """Run each method from the seeds on a copy, and `evaluate` it with the `options`.

        Each runs as many iterations as the project has, or ten if it has none.
        """
        from bootie.actions.compare import compare

        methods = [methods] if isinstance(methods, str) else methods
        names = [chosen_method(self.task, name) for name in methods] or methods_for(self.db)
        options["untrained"] = True
        self.evaluate(gold, **options)  # A fault in the gold should not wait for the first run.
        n = self.status().iterations or 10
        return compare(self, names, n, lambda copy: copy.evaluate(gold, **options))

    def export(
        self,
        form: str,
        path: PathLike,
        *,
        dev: PathLike | None = None,
        dev_share: float = 0.2,
        untrained: bool = False,
    ) -> Export:
        """Write the lexicon, the tagger or training data. `dev` takes a share of the last."""
        from bootie.export.formats import Request, export

        with self._transaction(writes=False):
            request = Request(self.db, Path(path), Path(dev) if dev else None, dev_share, untrained)
            return export(form, request)

    def _erase_copies(self) -> None:
        """Clear every place beside the project that may still hold deleted text."""
        path = self._folder / self.path.name
        connection.erase_log(self.db)
        connection.erase_drafts(path)
        Unfinished(path).discard()

    def _saved_gold(self) -> list[Any]:
        from bootie.actions import saved_gold

        return saved_gold.documents(self.db)
