"""Training the tagger."""

import logging
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from bootie.actions.lexicon_tagger import dictionary
from bootie.actions.match_gold import labels_of, no_shared_label
from bootie.corpus.gold import Gold
from bootie.corpus.installed import located
from bootie.corpus.language_model import LanguageModel, load_language_model
from bootie.corpus.spans import Spans
from bootie.corpus.tokens import Tokens
from bootie.errors import BootieError, no_terms
from bootie.loop.embeddings import NO_ENCODER
from bootie.loop.workspace import Workspace
from bootie.results import Training
from bootie.store import connection, tagger
from bootie.tagging.dictionary import Dictionary
from bootie.tagging.tagger import best_marks
from bootie.tagging.trained import TrainedTagger
from bootie.training.gold_evidence import gold_evidence
from bootie.training.student import ENTROPY_WEIGHT, Student
from bootie.training.teacher import Opinion, opinion_of
from bootie.training.text import TrainingText

DEFAULT_LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"
# English text has about a tenth of these, and other languages next to none.
ENGLISH_WORDS, ENGLISH_SHARE = ("the", "and", "with", "that", "from"), 0.005

Stage = Callable[[str, int, int], None]

logger = logging.getLogger(__name__)


class Trained(NamedTuple):
    tagger: TrainedTagger
    settings: dict[str, str | float]
    summary: Training


def train(
    workspace: Workspace,
    gold: list[Gold],
    language_model: str | None,
    entropy_weight: float | None,
    progress: Stage,
) -> Trained:
    if entropy_weight is not None and not (gold and 0 <= entropy_weight <= 100):
        raise BootieError("The entropy weight does not apply.\nGive --gold, and from 0 to 100.")
    entropy_weight = ENTROPY_WEIGHT if entropy_weight is None else entropy_weight
    own_labels, gold_labels = workspace.lexicon().labels, labels_of(gold)
    if not own_labels and not gold:
        raise no_terms(bool(workspace.relational))
    if own_labels and gold and not set(own_labels) & set(gold_labels):
        raise no_shared_label(gold_labels, own_labels)
    labels = own_labels + [label for label in gold_labels if label not in own_labels]
    coupling = connection.coupling(workspace.db)
    model = _choose_language_model(workspace, language_model)
    text = TrainingText(workspace.db, workspace.tokens, gold)

    progress("Labelling the corpus", 0, 0)
    opinion = _opinion(workspace, text, model, progress)
    if not opinion.mentions.size and not gold:
        raise BootieError(
            "No seed or term occurs in the corpus, so there is nothing to learn from.\n"
            'Find some with "bootie search", and add them with "bootie add".'
        )
    progress("Fitting the tagger", 0, 0)
    student = Student(text, len(labels), model)  # Only now, when the loop's views are freed.
    evidence = opinion.evidence(student.scheme, len(text.tokens))
    evidence[text.is_gold] = 1
    if opinion.mentions.size:
        student.learn_own(evidence, text.lengths(opinion.mentions))
    taught, gold_mentions = [(opinion.mentions, opinion.labels)], 0
    if gold:
        progress("Fitting it to the gold", 0, 0)
        gold_fits, spans, numbers = gold_evidence(text, gold, labels, coupling)
        student.learn_gold(gold_fits, text.lengths(spans), entropy_weight)
        taught.append((spans, numbers))
        gold_mentions = spans.size
    elif tagger.used_gold(workspace.db):
        logger.warning("The last tagger had also learned from --gold, and this one has not.")

    terms = _without_ambiguous(dictionary(workspace.db), text.tokens, labels, taught)
    counts = Counter(labels[number] for number in opinion.labels)
    return Trained(
        TrainedTagger(labels, student.features, *student.folded(), terms),
        {"language_model": model.name if model else NO_ENCODER}
        | ({"gold": gold_mentions, "entropy_weight": entropy_weight} if gold else {}),
        Training(
            tokens=int(text.sampled.sum()),
            mentions={
                label: sum(counts[inner] for inner in (label, *coupling.within(label)))
                for label in own_labels
            },
            unknown_tokens=int(evidence[~text.is_gold].all(axis=1).sum()),
            gold_mentions=gold_mentions,
        ),
    )


def _choose_language_model(workspace: Workspace, name: str | None) -> LanguageModel | None:
    if name is not None:
        return None if name.lower() == NO_ENCODER else load_language_model(located(name))
    tokens = workspace.tokens
    is_english = tokens.word_in(ENGLISH_WORDS).sum() > ENGLISH_SHARE * len(tokens)
    # A project with no encoder is one that must work offline.
    if not is_english or workspace.embed is None:
        return None
    try:
        return load_language_model(DEFAULT_LANGUAGE_MODEL)
    except BootieError:
        logger.warning(
            f"{DEFAULT_LANGUAGE_MODEL} cannot be had, so the tagger will be less accurate. To do "
            "better, train again with huggingface.co in reach, or give --language-model a folder."
        )
        return None


def _opinion(
    workspace: Workspace, text: TrainingText, model: LanguageModel | None, progress: Stage
) -> Opinion:
    if not workspace.task.size or not workspace.lexicon().labels:
        return Opinion(Spans.joined(), np.empty((0, 1)), Spans.joined())
    reading = partial(progress, "Reading the names")
    mentions, probabilities, unknown = opinion_of(workspace, text.sampled, model, reading)
    return Opinion(text.from_corpus(mentions), probabilities, text.from_corpus(unknown))


def _without_ambiguous(
    terms: Dictionary, tokens: Tokens, labels: list[str], taught: list[tuple[Spans, np.ndarray]]
) -> Dictionary:
    """Leave a given term to the weights, if training met it in another sense as well."""
    label_at = {
        (start, end): labels[label]
        for spans, numbers in taught
        for start, end, label in np.column_stack([*spans, numbers]).tolist()
    }
    found = {mark: term for mark, term in terms.find(tokens) if term.is_given}
    agrees: dict[str, set[bool]] = {}
    for mark in best_marks(list(found)):
        if mark[:2] in label_at:
            agrees.setdefault(found[mark].text, set()).add(label_at[mark[:2]] == mark.label)
    return Dictionary(
        [t._replace(is_given=False) if len(agrees.get(t.text, ())) > 1 else t for t in terms.terms],
        terms.rejected,
    )
