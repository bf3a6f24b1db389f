"""Training the accurate tagger, and from it the fast one."""

import logging
from collections import Counter
from typing import NamedTuple

import numpy as np

from bootie.entries import held_labels
from bootie.errors import BootieError, no_seeds
from bootie.models.embeddings import NO_ENCODER
from bootie.models.language_model import LanguageModel, load_language_model
from bootie.parallel.installed import located
from bootie.progress import report
from bootie.readers.gold import Gold, labels_of, no_shared_label
from bootie.results import Training
from bootie.store import connection, taggers
from bootie.tagging.casing import Casing
from bootie.tagging.context import Context, states_of
from bootie.tagging.stored import dictionary
from bootie.tagging.tagger import Dictionary, best_marks, spans_of
from bootie.tagging.trained import SURE_FROM, Found, TrainedTagger
from bootie.tasks.terms.annotation import Annotation, TrainingText, gold_annotation
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.student import ENTROPY_WEIGHT, Student
from bootie.tasks.terms.teacher import Lesson, lesson_from
from bootie.tasks.terms.token_rows import TokenRows
from bootie.text.english import ENGLISH_SHARE, ENGLISH_WORDS
from bootie.text.spans import Spans

DEFAULT_LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"

logger = logging.getLogger(__name__)


class Trained(NamedTuple):
    tagger: TrainedTagger
    settings: dict[str, str | float]
    summary: Training
    other_senses: list[taggers.Sense]


def train(
    loaded: LoadedTerms,
    gold: list[Gold],
    fast: bool,
    model: LanguageModel | None,
    entropy_weight: float | None,
) -> Trained:
    if entropy_weight is not None and not (gold and 0 <= entropy_weight <= 100):
        raise BootieError("The entropy weight does not apply.\nGive --gold, and from 0 to 100.")
    entropy_weight = ENTROPY_WEIGHT if entropy_weight is None else entropy_weight
    own_labels, gold_labels = held_labels(loaded.entries), labels_of(gold)
    if not own_labels and not gold:
        raise no_seeds()
    if own_labels and gold and not set(own_labels) & set(gold_labels):
        raise no_shared_label(gold_labels, own_labels)

    report("Labelling the corpus")
    lesson = lesson_from(loaded)
    if not lesson.annotation.mentions.size and not gold:
        raise BootieError(
            "No seed or term occurs in the corpus, so there is nothing to learn from.\n"
            'Find some with "bootie search", and add them with "bootie add".'
        )
    labels = own_labels + [label for label in gold_labels if label not in own_labels]
    course = Course(loaded, labels, lesson, gold, entropy_weight)
    annotation, found = course.first_annotation, None
    if course.states is not None:
        tagger = course.taught(annotation, states=course.states)
        found = tagger.find(course.text.tokens, course.states)
        annotation = course.annotation_by(found)
    if course.states is None or fast:
        tagger = course.taught(annotation, model=model)
    tagger.dictionary = course.without_ambiguous(annotation)
    senses = course.other_senses(found, tagger.dictionary) if found else []

    counts = Counter(labels[number] for number in lesson.annotation.labels)
    mentions = {
        label: sum(counts[inner] for inner in (label, *course.coupling.within(label)))
        for label in own_labels
    }
    is_open = lesson.annotation.is_unknown & ~lesson.annotation.mentions.cover(len(lesson.text))
    gold_mentions = course.gold.mentions.size if course.gold else 0
    summary = Training(
        len(lesson.text), mentions, int(is_open.sum()), gold_mentions, not tagger.reads
    )
    settings: dict[str, str | float] = {"language_model": model.name if model else NO_ENCODER}
    if tagger.reads:
        settings = {"encoder": loaded.embeddings.encoder}
    settings |= {"gold": gold_mentions, "entropy_weight": entropy_weight} if gold else {}
    return Trained(tagger, settings, summary, senses)


class Course:
    """All that the accurate tagger and the fast one both learn from."""

    def __init__(
        self,
        loaded: LoadedTerms,
        labels: list[str],
        lesson: Lesson,
        gold: list[Gold],
        entropy_weight: float,
    ) -> None:
        self._embeddings, self._labels, self._entropy = loaded.embeddings, labels, entropy_weight
        self.coupling, self._terms = connection.coupling(loaded.db), dictionary(loaded.db)
        self.text = text = TrainingText(loaded.db, lesson.text, gold)
        self.gold = gold_annotation(text, gold, labels, self.coupling) if gold else None
        is_unknown = np.pad(lesson.annotation.is_unknown, (0, len(text.gold)), constant_values=True)
        self.first_annotation = lesson.annotation._replace(is_unknown=is_unknown)
        self.states = lesson.states
        if self.states is not None and len(text.gold):
            self.states = np.vstack([self.states, states_of(self._embeddings.loaded(), text.gold)])
        common = self._embeddings.loaded().common_words() if loaded.embed else []
        self._casing = Casing.learned(text.tokens, common)

    def taught(
        self,
        annotation: Annotation,
        model: LanguageModel | None = None,
        states: np.ndarray | None = None,
    ) -> TrainedTagger:
        rows = TokenRows(self.text.tokens, model, states)
        student, context = Student(self.text, len(self._labels), rows), None
        if annotation.mentions.size:
            student.learn_own(annotation)
        if self.gold:
            student.learn_gold(self.gold, self._entropy)
        if states is not None:
            context = Context(self._embeddings.identity, rows.centre, student.folded_for_states())
        learned = rows.features, *student.folded(), self._terms, self._casing
        return TrainedTagger(self._labels, *learned, context)

    def annotation_by(self, found: Found) -> Annotation:
        """Label the corpus as a tagger does."""
        is_own = ~self.text.is_gold[found.spans.start]
        fits = np.eye(len(self._labels), dtype=np.float32)[found.labels[is_own]]
        return Annotation(found.spans.where(is_own), fits, found.is_unsure | self.text.is_gold)

    def other_senses(self, found: Found, terms: Dictionary) -> list[taggers.Sense]:
        """List the mentions of terms that a tagger is sure to be a rival label's."""
        tokens = self.text.tokens
        is_sure = (found.certainty >= SURE_FROM) & ~self.text.is_gold[found.spans.start]
        label_at = self._label_at(found.spans.where(is_sure), found.labels[is_sure])
        marks = [
            mark
            for mark, term in terms.find(tokens)
            if not term.is_given
            and self.coupling.excludes(mark.label, label_at.get(mark[:2], mark.label))
        ]
        places = tokens.whereabouts(spans_of(marks))[:, :3].tolist()
        return [
            taggers.Sense(document, start, end, mark.label, label_at[mark[:2]])
            for (document, start, end), mark in zip(places, marks, strict=True)
        ]

    def without_ambiguous(self, annotation: Annotation) -> Dictionary:
        """Leave a given term to the weights, if training met it in another sense as well."""
        terms, label_at = self._terms, self._label_at(annotation.mentions, annotation.labels)
        if self.gold:
            label_at |= self._label_at(self.gold.mentions, self.gold.labels)
        found = {mark: term for mark, term in terms.find(self.text.tokens) if term.is_given}
        agrees: dict[str, set[bool]] = {}
        for mark in best_marks(list(found)):
            if mark[:2] in label_at:
                agrees.setdefault(found[mark].text, set()).add(label_at[mark[:2]] == mark.label)
        kept = [
            term._replace(is_given=False) if len(agrees.get(term.text, ())) > 1 else term
            for term in terms.terms
        ]
        return Dictionary(kept, terms.rejected, terms.expressions)

    def _label_at(self, spans: Spans, labels: np.ndarray) -> dict[tuple[int, int], str]:
        rows = np.column_stack([*spans, labels]).tolist()
        return {(start, end): self._labels[label] for start, end, label in rows}


def choose_language_model(loaded: LoadedTerms, name: str | None) -> LanguageModel | None:
    if name is not None:
        return None if name.lower() == NO_ENCODER else load_language_model(located(name))
    tokens = loaded.tokens
    is_english = tokens.word_in(ENGLISH_WORDS).sum() > ENGLISH_SHARE * len(tokens)
    # A project with no encoder is one that must work offline.
    if not is_english or loaded.embed is None:
        return None
    try:
        return load_language_model(DEFAULT_LANGUAGE_MODEL)
    except BootieError:
        logger.warning(
            f"{DEFAULT_LANGUAGE_MODEL} cannot be had, so the tagger will be less accurate. To do "
            "better, train again with huggingface.co in reach, or give --language-model a folder."
        )
        return None
