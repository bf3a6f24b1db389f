"""Training the tagger."""

import logging
from collections import Counter
from typing import NamedTuple

import numpy as np

from bootie.entries import held_labels
from bootie.errors import BootieError, no_terms
from bootie.models.embeddings import NO_ENCODER
from bootie.models.language_model import LanguageModel, load_language_model
from bootie.parallel.installed import located
from bootie.progress import report
from bootie.readers.gold import Gold, labels_of, no_shared_label
from bootie.results import Training
from bootie.store import connection, taggers
from bootie.tagging.stored import dictionary
from bootie.tagging.tagger import Dictionary, best_marks
from bootie.tagging.trained import TrainedTagger
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.student import ENTROPY_WEIGHT, Student, TrainingText, gold_evidence
from bootie.tasks.terms.teacher import PseudoLabels, pseudo_labels_of
from bootie.text.english import ENGLISH_SHARE, ENGLISH_WORDS
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens

DEFAULT_LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"


logger = logging.getLogger(__name__)


class Trained(NamedTuple):
    tagger: TrainedTagger
    settings: dict[str, str | float]
    summary: Training


def train(
    loaded: LoadedTerms,
    gold: list[Gold],
    language_model: str | None,
    entropy_weight: float | None,
) -> Trained:
    if entropy_weight is not None and not (gold and 0 <= entropy_weight <= 100):
        raise BootieError("The entropy weight does not apply.\nGive --gold, and from 0 to 100.")
    entropy_weight = ENTROPY_WEIGHT if entropy_weight is None else entropy_weight
    own_labels, gold_labels = held_labels(loaded.entries), labels_of(gold)
    if not own_labels and not gold:
        raise no_terms(bool(loaded.relational))
    if own_labels and gold and not set(own_labels) & set(gold_labels):
        raise no_shared_label(gold_labels, own_labels)
    labels = own_labels + [label for label in gold_labels if label not in own_labels]
    coupling = connection.coupling(loaded.db)
    model = _choose_language_model(loaded, language_model)
    text = TrainingText(loaded.db, loaded.tokens, gold)

    report("Labelling the corpus")
    pseudo_labels = _pseudo_labels(loaded, text)
    if not pseudo_labels.mentions.size and not gold:
        raise BootieError(
            "No seed or term occurs in the corpus, so there is nothing to learn from.\n"
            'Find some with "bootie search", and add them with "bootie add".'
        )
    report("Fitting the tagger")
    student = Student(text, len(labels), model)  # Only now, when the loop's views are freed.
    evidence = pseudo_labels.evidence(student.scheme, len(text.tokens))
    evidence[text.is_gold] = 1
    if pseudo_labels.mentions.size:
        student.learn_own(evidence, text.lengths(pseudo_labels.mentions))
    taught, gold_mentions = [(pseudo_labels.mentions, pseudo_labels.labels)], 0
    if gold:
        report("Fitting it to the gold")
        gold_fits, spans, numbers = gold_evidence(text, gold, labels, coupling)
        student.learn_gold(gold_fits, text.lengths(spans), entropy_weight)
        taught.append((spans, numbers))
        gold_mentions = spans.size
    elif taggers.used_gold(loaded.db):
        logger.warning("The last tagger had also learned from --gold, and this one has not.")

    terms = _without_ambiguous(dictionary(loaded.db), text.tokens, labels, taught)
    counts = Counter(labels[number] for number in pseudo_labels.labels)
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


def _choose_language_model(loaded: LoadedTerms, name: str | None) -> LanguageModel | None:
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


def _pseudo_labels(loaded: LoadedTerms, text: TrainingText) -> PseudoLabels:
    if not len(loaded.tokens) or not held_labels(loaded.entries):
        return PseudoLabels(Spans.joined(), np.empty((0, 1)), Spans.joined())
    mentions, probabilities, unknown = pseudo_labels_of(loaded, text.sampled)
    return PseudoLabels(text.from_corpus(mentions), probabilities, text.from_corpus(unknown))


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
        terms.expressions,
    )
