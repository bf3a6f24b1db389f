"""The Python interface. Each command is one method of `Project`.

Whatever needs numpy is imported inside the methods that use it, so that listing is instant.
"""

import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bootie.entries import ACCEPTED, GIVEN, REJECTED, SEED, WITHDRAWN, Entry, Named
from bootie.errors import BootieError, count, no_seeds, quoted, takes_no_seeds
from bootie.progress import PARSING, following
from bootie.readers.documents import all_documents, as_paths, reporting, total_characters
from bootie.readers.formats import Reading
from bootie.results import (
    Changes,
    Evaluation,
    Explanation,
    Export,
    Filled,
    Iteration,
    Labelled,
    ProjectStatus,
    Question,
    Related,
    Run,
    Search,
    Stop,
    Tagged,
    Training,
    Variant,
)
from bootie.store import (
    aliases,
    attributes,
    connection,
    index,
    labellings,
    log,
    reports,
    taggers,
    texts,
    verdicts,
)
from bootie.store.unfinished import Unfinished, take_vectors
from bootie.tasks.base import Task, spec_named, spec_of

if TYPE_CHECKING:
    from bootie.index.mentions import SampleMentions
    from bootie.loop.questions import Asked
    from bootie.parallel.workers import Workers
    from bootie.steering.gold import Passage

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Seeds = Paths | Mapping[str, Iterable[str]]
Progress = Callable[[int, int], None]

DEFAULT_PATH = "patterns.db"

logger = logging.getLogger(__name__)


class Project:
    """A corpus, its seeds and all that was learned from them, in one SQLite file.

    Faults in the input raise `BootieError` and leave the project as it was. Notices, such as
    files skipped, go to the "bootie" logger. With `settle=False` a decision is only logged, which
    is instant, and `settle` later brings the mentions up to date.
    """

    def __init__(self, path: PathLike = DEFAULT_PATH) -> None:
        """Open an existing project."""
        self.path = Path(path)
        self.db = connection.open_project(self.path)
        self.spec = spec_of(self.db)
        self.task = self.spec.name
        self._file = self.path.absolute()
        self._queue: tuple[object, list[Asked]] | None = None

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Building

    @classmethod
    def init(
        cls,
        path: PathLike = DEFAULT_PATH,
        *,
        seeds: Seeds = (),
        corpus: Paths = "corpora",
        task: str = "terms",
        word: str | Iterable[str] = (),
        language: str | None = None,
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
        from bootie import building
        from bootie.parallel.workers import choose_workers

        path, words = Path(path), [word] if isinstance(word, str) else list(word)
        spec, chosen = spec_named(task), choose_workers(workers, scheduler)
        with ExitStack() as stack, following(PARSING, progress):
            old = None
            if force and path.exists():
                old = stack.enter_context(closing(connection.open_project(path)))
            unfinished = Unfinished(path, old)
            stack.enter_context(unfinished.until_stored())
            db = stack.enter_context(connection.creating(path, replace=force))
            given = building.read_given(spec, seeds, corpus, Reading(**reading), path.parent)
            connection.save_settings(
                db, building.settings_for(spec, words, model, encoder, language)
            )
            parsing = building.parsing_for(spec, db, chosen, unfinished)
            added, _ = building.take_in(db, given, [], parsing, undoable=False)
            sought = [entry for entry in added if entry.status == SEED]
            building.index(spec, db, sought, chosen, is_new_project=True)
            if old is not None:
                take_vectors(db, old)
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
        from bootie.building import indexer_for
        from bootie.index.sample import resize
        from bootie.loop.iteration import Quota, record
        from bootie.parallel.workers import check_workers, choose_workers, one_thread

        method, chosen = self.spec.chosen_method(method), choose_workers(workers, scheduler)
        if n < 1 or per_iteration < 1:
            raise BootieError("Nothing was asked for.\nMake n and per_iteration at least 1.")
        if sample is not None and not self.spec.finds_spans:
            raise BootieError(
                "Only terms and relations are learned from a sample.\nLeave out --sample."
            )
        check_workers(chosen, None)
        indexer = indexer_for(self.spec, self.db, chosen)
        quota = Quota(per_iteration, self.spec.growth if until_done else 0)
        run = Run([], None)
        while not run.stop and (until_done or len(run.iterations) < n):
            with self._transaction(writes=True):
                if resize(self.db, sample) or not index.is_complete(self.db):
                    self._index(workers=chosen)
                task = self._task  # First, as only the libraries that it has loaded can be limited.
                with one_thread():
                    method = task.method_for(method)
                    result = record(self.db, method, task.step(method, quota))
                    task.save(self._mentions)
                if indexer:
                    indexer.note_iteration()
            if isinstance(result, Stop):
                run = run._replace(stop=result)
            else:
                run.iterations.append(result)
                if on_iteration:
                    on_iteration(result)
        if settle and indexer:
            with self._transaction(writes=True):
                indexer.update_outside_sample()
        return run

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
        from bootie import building
        from bootie.parallel.workers import choose_workers
        from bootie.steering.seeding import as_seeds

        given = self._given(texts, seeds, corpus or None, Reading(**reading))
        if corpus:
            self._unload()  # A record's other fields may change while its text does not.
        unfinished, chosen = Unfinished(self._file), choose_workers(workers, scheduler)
        # Adding only seeds leaves an interrupted parse to be resumed later.
        keeping = unfinished.until_stored() if corpus or given.labelled else nullcontext()
        with keeping, following(PARSING, progress), self._transaction(writes=True):
            parsing = building.parsing_for(self.spec, self.db, chosen, unfinished)
            named = as_seeds(self.db, texts, label)
            added, changes = building.take_in(
                self.db, given, named, parsing, undoable=True, replace=replace
            )
            self._index(added, chosen)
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
        from bootie import building
        from bootie.index.ingest import purge_absent, remove_documents
        from bootie.steering.seeding import remove_seeds, to_remove

        given = self._given(texts, seeds, None, Reading(encoding=encoding))
        ids = [documents] if isinstance(documents, str) else list(documents)
        with self._transaction(writes=True):
            named = to_remove(self.db, texts, self._label(label))
            named += given.seeds.seeds + building.as_seeds(given.labelled)
            changes = Changes(
                len(remove_seeds(self.db, named)),
                remove_documents(self.db, ids, as_paths(corpus), self._file.parent),
            )
            self._index()
            if purge:
                indexer = building.indexer_for(self.spec, self.db)
                changes = changes._replace(purged=purge_absent(self.db, indexer))
                self._unload()
        if changes.documents or purge:
            self._erase_copies()
            for backup in connection.backups_of(self._file):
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
        from bootie import building
        from bootie.parallel.workers import choose_workers

        unfinished, chosen = Unfinished(self._file), choose_workers(workers, scheduler)
        keeping = unfinished.until_stored() if model else nullcontext()
        self._unload()
        with keeping, following(PARSING, progress), self._transaction(writes=True):
            parsing = building.parsing_for(self.spec, self.db, chosen, unfinished)
            building.switch(self.spec, self.db, model, encoder, parsing)
            self._index(workers=chosen)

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

    # Looking

    def status(self, label: str | None = None) -> ProjectStatus:
        with self._transaction(writes=False):
            last = reports.last_iteration(self.db) or {}
            if infoboxes := self.spec.infoboxes(self.db, label):
                label = None
            return ProjectStatus(
                documents=texts.count_documents(self.db),
                model=connection.settings(self.db)["model"],
                encoder=connection.settings(self.db)["encoder"],
                iterations=last.get("iteration", 0),
                stop_reason=last.get("stop_reason"),
                labels=reports.label_counts(self.db, self._label(label)),
                unmatched_seeds=reports.unmatched_seeds(self.db),
                doubted_seeds=reports.doubted_seeds(self.db, self._label(label)),
                tagger=taggers.state(self.db),
                task=self.task,
                relations=reports.relations(self.db),
                labelled=labellings.counts(self.db),
                infoboxes=infoboxes,
                sample=index.sample_size(self.db),
            )

    def terms(self, label: str | None = None, *, merged: bool = False) -> list[dict[str, Any]]:
        """Return the rows of the `terms` view, or of `merged_terms`."""
        with self._transaction(writes=False):
            return (aliases.merged_terms if merged else reports.terms)(self.db, self._label(label))

    def patterns(self, label: str | None = None) -> list[dict[str, Any]]:
        """Return the rows of the `patterns` view."""
        with self._transaction(writes=False):
            return reports.patterns(self.db, self._label(label))

    def pairs(self, label: str | None = None, *, merged: bool = False) -> list[dict[str, Any]]:
        """Return the rows of the `pairs` view, or of `merged_pairs`."""
        with self._transaction(writes=False):
            return (aliases.merged_pairs if merged else reports.pair_rows)(
                self.db, self._label(label)
            )

    def document_labels(self) -> list[dict[str, Any]]:
        """Return the rows of the `document_labels` view, for topics and senses."""
        with self._transaction(writes=False):
            return labellings.rows(self.db)

    def attributes(self) -> list[dict[str, Any]]:
        """Return the rows of the `attributes` view: the values that were filled in."""
        with self._transaction(writes=False):
            return attributes.rows(self.db)

    def search(self, text: str, limit: int = 20, *, in_sample: bool = False) -> Search:
        """Find where a term occurs, or what a pattern would extract.

        With `in_sample`, look only at what is learned from, which stays in memory between calls.
        """
        with self._transaction(writes=False):
            return self._task.search(text, limit, in_sample)

    def why(self, text: str) -> Explanation:
        """Trace a term, pattern or document's label back to the seeds, or say why there is none."""
        from bootie.steering.decisions import named
        from bootie.steering.why import chains, explain_document

        with self._transaction(writes=False):
            if explanation := self.spec.explain(self.db, text):
                return explanation
            kind, key, text = named(self.db, text)
            if kind == "document":
                return explain_document(self.db, key, text)
            if descents := chains(self.db, kind, key):
                return Explanation(text, descents, [])
            return Explanation(text, [], self._task.why_not(kind, text))

    # Steering

    def accept(
        self,
        *texts: str,
        label: str | None = None,
        files: Paths = (),
        encoding: str = "UTF-8",
        settle: bool = True,
    ) -> list[Entry]:
        """Keep terms, patterns, pairs or documents for good. A rival label loses them."""
        return self._decide(ACCEPTED, texts, label, files, encoding, settle)

    def reject(
        self,
        *texts: str,
        label: str | None = None,
        files: Paths = (),
        encoding: str = "UTF-8",
        settle: bool = True,
    ) -> list[Entry]:
        """Bar them from a label: by default the one that has them, else all.

        What rested on them alone is withdrawn, and is also in the list that is returned.
        """
        return self._decide(REJECTED, texts, label, files, encoding, settle)

    def undo(self, *, settle: bool = True) -> list[Entry]:
        """Take back the latest decision, merger, verdict or change of seeds."""
        from bootie.steering.decisions import undo

        with self._transaction(writes=True):
            undone = undo(self.db)
            if settle:
                self._settle()
        return undone

    def settle(self) -> None:
        """Bring the mentions into line with whatever was done with `settle=False`."""
        with self._transaction(writes=True):
            self._index()

    def queue(
        self, limit: int = 20, label: str | None = None, kind: str | None = None
    ) -> list[Question]:
        """Return the open questions whose answers would teach the most.

        They are ranked again only after an iteration or a settled decision.
        """
        with self._transaction(writes=False):
            label, text = self._label(label), texts.text_version(self.db)
            basis = (
                log.latest_id(self.db),
                log.seeds_version(self.db),
                text,
                index.left_out(self.db),
            )
            if self._queue is None or self._queue[0] != basis:
                self._queue = basis, self._task.questions()
            decided = log.decided(self.db)
            settled = {key for (key, _), status in decided.items() if status in GIVEN}
            wanted = (
                asked
                for asked in self._queue[1]
                if label in (None, asked.entry.label)
                and kind in (None, asked.entry.kind)
                and asked.entry.key not in settled
                and (asked.entry.key, asked.entry.label) not in decided
            )
            return [asked.question() for asked in islice(wanted, limit)]

    def variants(self, label: str | None = None) -> list[Variant]:
        """Suggest terms that name one thing: spellings, plurals, abbreviations and short names."""
        from bootie.steering.variants import suggestions

        with self._transaction(writes=False):
            return suggestions(self.db, self._label(label))

    def merge(self, canonical: str, *texts: str) -> list[Entry]:
        """Give some terms one canonical name, which may be one of them or an id of your own."""
        from bootie.steering.variants import merge

        with self._transaction(writes=True):
            return merge(self.db, canonical, texts)

    def separate(self, first: str, second: str) -> list[Entry]:
        """Say that two terms name different things."""
        from bootie.steering.variants import separate

        with self._transaction(writes=True):
            return separate(self.db, first, second)

    def audit_sample(self, size: int = 30, label: str | None = None) -> list[Question]:
        """Return the random finds still to be judged, for `size` verdicts on each label."""
        from bootie.steering.audit import sample

        with self._transaction(writes=False):
            return sample(self.db, size, self._label(label))

    def judge(self, text: str, label: str, is_right: bool | None) -> list[Entry]:
        """Give a verdict in the audit, which also accepts or rejects the item. None skips it."""
        from bootie.steering.audit import find
        from bootie.steering.decisions import decide, named

        with self._transaction(writes=True):
            entry = find(self.db, *named(self.db, text), self._label(label) or label)
            batch, status = log.next_batch(self.db), ACCEPTED if is_right else REJECTED
            decisions = [] if is_right is None else decide(self.db, [Named(text, label)], status)
            verdicts.save(self.db, batch, entry, is_right)
        return decisions

    def audit(self, label: str | None = None) -> list[dict[str, Any]]:
        """Return each label's precision by the verdicts so far, with a 95% confidence interval."""
        from bootie.steering.audit import estimates

        with self._transaction(writes=False):
            return estimates(self.db, self._label(label))

    def passage(self, document: str, part: int = 1, *, at: int | None = None) -> Passage:
        """Return a document with its spans and relations. A long one comes in parts.

        With `at`, return the part that has that character.
        """
        from bootie.steering.gold import passage

        with self._transaction(writes=False):
            return passage(self.db, document, part, at)

    def save_gold(
        self,
        document: str,
        spans: Iterable[tuple[int, int, str]],
        relations: Iterable[tuple[int, int, str]] = (),
        part: int = 1,
    ) -> None:
        """Keep these as all the right spans and relations of a passage, in `passage`'s form."""
        from bootie.steering.gold import Link, Mark, passage, save

        marks, links = [Mark(*each) for each in spans], [Link(*each) for each in relations]
        with self._transaction(writes=True):
            save(self.db, passage(self.db, document, part, None), marks, links)

    def gold(self) -> list[dict[str, Any]]:
        """Return the saved gold, as the records of a gold file."""
        from bootie.steering.gold import records

        with self._transaction(writes=False):
            return list(records(self.db))

    # Taking it to new text

    def train(
        self,
        *,
        fast: bool = False,
        gold: Paths = (),
        saved_gold: bool = False,
        forget_gold: bool = False,
        rename: Mapping[str, str] | None = None,
        language_model: str | None = None,
        entropy_weight: float | None = None,
        **reading: Any,
    ) -> Training:
        """Fit the tagger to the project's own labels, and to any `gold` files.

        A `fast` one runs no encoder, and is less accurate. Naming a `language_model` implies it.
        Gold is kept for the next training, until other gold replaces it or `forget_gold` is given.
        With `saved_gold`, it also learns from the documents that were corrected on the review page.
        `rename` maps the gold's labels to the project's.
        """
        from bootie.parallel.workers import one_thread
        from bootie.steering.gold import for_training

        options = {"fast": fast, "language_model": language_model, "entropy_weight": entropy_weight}
        task = self._task
        # Training only reads, so that others can go on writing for the minutes that it takes.
        with self._transaction(writes=False), one_thread():
            named, saved = for_training(
                self.db, as_paths(gold) if gold else [], saved_gold, forget_gold
            )
            store = task.train(named, saved, Reading(**reading), rename or {}, **options)
        with self._transaction(writes=True):
            return store()

    def tag(
        self,
        paths: Paths = (),
        *,
        texts: Iterable[str] = (),
        untrained: bool = False,
        min_score: float = 0,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Iterator[Tagged] | Iterator[Related] | Iterator[Labelled] | Iterator[Filled]:
        """Tag the documents in some files and folders, and then some `texts`, one at a time.

        With `untrained`, use the lexicon and patterns even if there is a trained tagger.
        Spans and relations that score below `min_score` are left out.
        `progress` gets the characters tagged and their total, or 0 if that is not known.
        """
        from bootie.parallel.workers import choose_workers

        if min_score and not (0 < min_score <= 1 and self.spec.finds_spans):
            raise BootieError(
                "The least score does not apply.\nGive from 0 to 1, for terms or relations."
            )
        how, paths = Reading(**reading), as_paths(paths) if paths else []
        documents = all_documents(paths, texts, how, self._file.parent)
        with self._transaction(writes=False):
            tagged = self._task.tag(documents, untrained, choose_workers(workers, scheduler))
        if min_score:
            tagged = (each.at_least(min_score) for each in tagged)
        if progress is None:
            return tagged
        return reporting(tagged, total_characters(paths, texts, how), progress)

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
            return self._task.evaluate(given, Reading(**reading), rename or {}, untrained)

    def compare(
        self, gold: Paths = (), *, methods: Iterable[str] = (), **options: Any
    ) -> Iterator[dict[str, Any]]:
        """Run each method from the seeds on a copy, and `evaluate` it with the `options`.

        Each runs as many iterations as the project has, or ten if it has none.
        """
        methods = [methods] if isinstance(methods, str) else methods
        names = list(map(self.spec.chosen_method, methods)) or self.spec.useful_methods(self.db)
        options["untrained"] = True
        self.evaluate(gold, **options)  # A fault in the gold should not wait for the first run.
        return self._compared(names, self.status().iterations or 10, gold, options)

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

        if form not in self.spec.exports:
            raise BootieError(
                f'"{form}" is not a format for {self.task}.\n'
                f"Choose from {quoted(list(self.spec.exports), 20)}."
            )
        with self._transaction(writes=False):
            is_empty = not reports.labels(self.db) and taggers.state(self.db) == "untrained"
            if is_empty and self.spec.takes_seeds:
                raise no_seeds()
            request = Request(self.db, Path(path), Path(dev) if dev else None, dev_share, untrained)
            return export(form, self.spec.exports[form], request)

    @cached_property
    def _task(self) -> Task:
        return self.spec.open(self.db)

    @cached_property
    def _mentions(self) -> SampleMentions:
        from bootie.index.mentions import SampleMentions

        return SampleMentions(self.db)

    def _unload(self) -> None:
        for name in ("_task", "_mentions"):
            self.__dict__.pop(name, None)

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[None]:
        try:
            with connection.transaction(self.db, self.path, writes=writes):
                yield
        except BaseException:
            # It may hold changes that were just rolled back.
            self._unload()
            raise

    def _label(self, label: str | None) -> str | None:
        return None if label is None else reports.known_label(self.db, label)

    def _given(self, texts: Sequence[str], seeds: Seeds, corpus: Any, reading: Reading) -> Any:
        from bootie.building import read_given

        if texts and not self.spec.takes_seeds:
            raise takes_no_seeds()
        return read_given(self.spec, seeds, corpus, reading, self._file.parent)

    def _index(self, new: Sequence[Entry] = (), workers: Workers = None) -> None:
        from bootie import building

        self.__dict__.pop("_mentions", None)  # It no longer knows what is written.
        building.index(self.spec, self.db, new, workers)

    def _decide(
        self,
        status: str,
        texts: tuple[str, ...],
        label: str | None,
        files: Paths,
        encoding: str,
        settle: bool,
    ) -> list[Entry]:
        from bootie.steering.decisions import decide, read_decisions

        named = [Named(text, label) for text in texts]
        named += read_decisions(files, status, label, encoding)
        with self._transaction(writes=True):
            if (decisions := self.spec.decide(self.db, named, status)) is None:
                decisions = decide(self.db, named, status)
            if settle:
                self._settle(decisions)
        return decisions

    def _settle(self, decisions: Sequence[Entry] = ()) -> None:
        self._queue = None
        self._index([entry for entry in decisions if entry.status != WITHDRAWN])

    def _compared(
        self, methods: Sequence[str], n: int, gold: Paths, options: dict[str, Any]
    ) -> Iterator[dict[str, Any]]:
        with tempfile.TemporaryDirectory() as folder:
            connection.copy(self.db, Path(folder, "copy.db"))
            with Project(Path(folder, "copy.db")) as copy:
                for method in methods:
                    copy.rewind(0)
                    started = time.perf_counter()
                    copy.iterate(n, method=method)
                    seconds = round(time.perf_counter() - started, 1)
                    scored = copy.evaluate(gold, **options)
                    row = {name: scored.overall[name] for name in ("precision", "recall", "f1")}
                    if scored.iterations or (self.spec.finds_spans and not copy.status().relations):
                        right = sum(each["right"] for each in scored.iterations)
                        judged = sum(each["judged"] for each in scored.iterations)
                        row["term precision"] = round(right / (judged or 1), 4)
                    yield {"method": method, **row, "seconds": seconds}

    def _erase_copies(self) -> None:
        """Clear every place beside the project that may still hold deleted text."""
        connection.erase_log(self.db)
        connection.erase_drafts(self._file)
        Unfinished(self._file).discard()

    def _saved_gold(self) -> list[Any]:
        from bootie.steering.gold import documents

        return documents(self.db)
