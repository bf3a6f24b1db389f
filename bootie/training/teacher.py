"""The project's own labels for its corpus: some sure, some open, and none from a person."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from bootie.corpus.language_model import LanguageModel
from bootie.corpus.spans import Spans, lies_within
from bootie.loop.agreement.method import Agreement
from bootie.loop.method import Embed, Lexicon, Standing, known
from bootie.loop.workspace import Workspace
from bootie.tagging.scheme import OUTSIDE, Scheme
from bootie.tasks.forms import Forms
from bootie.training.growth import Grown, grow
from bootie.training.names import Known, NameJudge

# A span is a mention above the second probability, none below the first, and between them unknown.
NAME_BAND, PHRASE_BAND = (0.3, 0.7), (0.15, 0.35)
LEAST_NAMES = 20
# What each cue adds to the log-odds of a phrase that the loop has not taken.
PASSED_OVER, SAME_HEAD = -1.0, 3.0


class Opinion(NamedTuple):
    """Some of the corpus's tokens, as mentions that do not overlap and stretches in doubt."""

    mentions: Spans
    probabilities: np.ndarray  # Mentions by labels.
    unknown: Spans

    @property
    def labels(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def evidence(self, scheme: Scheme, size: int) -> np.ndarray:
        """Say how well each tag fits each token."""
        evidence = np.zeros((size, scheme.size), np.float32)
        evidence[:, OUTSIDE] = 1
        evidence[self.unknown.cover(size)] = 1
        span, at = self.mentions.positions()
        evidence[at] = 0
        # A mention's tokens share its odds between them.
        odds = self.probabilities / self.probabilities.max(axis=1, keepdims=True)
        for label, column in enumerate(odds.T):
            _, tags = scheme.tags(self.mentions, np.full(self.mentions.size, label))
            evidence[at, tags] = (column ** (2 / self.mentions.length))[span]
        return evidence


def opinion_of(
    workspace: Workspace,
    wanted: np.ndarray,
    model: LanguageModel | None,
    progress: Callable[[int, int], None],
) -> Opinion:
    """Label the wanted tokens. `progress` follows the language model through the names."""
    task, lexicon, method = workspace.task, workspace.lexicon(), Agreement(workspace.embed)
    grown, forms = grow(workspace, lexicon, method), method.scorer.views(task).forms
    is_wanted = task.is_mention & (task.spans.total(~wanted) == 0)
    by_item = _narrowest(lexicon, _by_string(forms, lexicon, grown))
    kinds_of = workspace.embed
    if model:
        by_item[:, _class_names(forms, grown, model) & ~known(lexicon.items)] = 0
        compute = partial(model.kinds, progress=progress)
        prefix = f"{model.version}: "
        kinds_of = partial(workspace.embeddings.cached, compute=compute, prefix=prefix)
    probabilities = by_item.T[task.item] * is_wanted[:, None]

    names = np.flatnonzero(is_wanted & task.is_whole & task.occurrences.is_name)
    is_judged = np.zeros(task.spans.size, bool)
    if kinds_of and grown.takes_names.any() and len(set(task.item[names])) >= LEAST_NAMES:
        by_name = _by_name(forms, lexicon, grown, names, kinds_of)
        is_judged[names] = by_name.sum(axis=1) > probabilities[names][:, ~grown.takes_names].sum(1)
        # A label of names is for whole names, and for little else that it does not hold.
        is_part = lies_within(task.spans, task.spans.where(names))
        share = np.where(is_part, 0, np.where(known(lexicon.items)[task.item], 1, 0.5))
        probabilities[:, grown.takes_names] *= share[:, None]
        probabilities[np.ix_(names, grown.takes_names)] = by_name

    surety = np.where(is_judged, probabilities.sum(axis=1), probabilities.max(axis=1))
    low, high = np.where(is_judged[:, None], NAME_BAND, PHRASE_BAND).T
    sure = np.flatnonzero(surety > high)
    sure = sure[task.spans.where(sure).best_apart(task.spans.length[sure] + surety[sure] / 2)]
    return Opinion(task.spans.where(sure), probabilities[sure], task.spans.where(surety > low))


def _by_string(forms: Forms, lexicon: Lexicon, grown: Grown) -> np.ndarray:
    """Adjust the loop's probabilities, which are made for finding the best terms and not all."""
    tokens, best = forms.tokens, grown.probability.max(axis=0)
    # The loop takes common terms early, so one that it has passed over is likely to be "drug".
    usual = np.quantile(forms.frequency[grown.core.any(axis=0)], 0.9) if grown.core.any() else 1
    head, counted = tokens.word[forms.span.end - 1], forms.is_candidate
    with_head = np.bincount(head, best * counted)[head] - best * counted
    others = np.bincount(head, counted)[head] - counted
    odds = logit(grown.probability.clip(1e-6, 1 - 1e-4))
    odds += PASSED_OVER * np.log1p(forms.frequency / usual) * ~grown.core
    odds += SAME_HEAD * (with_head + 0.2) / (others + 2)

    probability = np.where(lexicon.members, np.maximum(expit(odds), 0.5), expit(odds))
    return np.where(lexicon.items == Standing.GIVEN, 1, probability * ~_barred(lexicon))


def _class_names(forms: Forms, grown: Grown, model: LanguageModel) -> np.ndarray:
    """Mark the words for the labels themselves: "drug" stands where drugs do, but is none."""
    is_class = np.zeros(forms.task.size, bool)
    for core in grown.core[~grown.takes_names & grown.core.any(axis=1)]:
        for plural in model.class_names(forms.texts(np.flatnonzero(core))):
            for word in (plural, plural.removesuffix("s")):
                if (item := forms.task.find(word or plural)) is not None:
                    is_class[item] = True
    return is_class


def _by_name(
    forms: Forms,
    lexicon: Lexicon,
    grown: Grown,
    names: np.ndarray,
    kinds_of: Embed,
) -> np.ndarray:
    """Return the probability of each label of names, for each of some mentions."""
    judge, given = NameJudge(forms, names), lexicon.items == Standing.GIVEN
    narrowed = [_narrowest(lexicon, marks) for marks in (grown.probability, grown.core, given)]
    probability, core, given, barred = (
        marks[np.ix_(grown.takes_names, judge.items)].T
        for marks in (*narrowed, _barred(lexicon, by_rivals=False))
    )
    vectors = kinds_of([text.lower() for text in forms.texts(judge.items)])
    return judge.probabilities(Known(probability, core > 0, given > 0, barred), vectors)


def _barred(lexicon: Lexicon, by_rivals: bool = True) -> np.ndarray:
    """Mark what the user has rejected, and perhaps what a rival holds."""
    rejected = lexicon.items == Standing.REJECTED
    barred = rejected | lexicon.contains.T @ rejected
    return barred | lexicon.best_rival(lexicon.members) if by_rivals else barred


def _narrowest(lexicon: Lexicon, probability: np.ndarray) -> np.ndarray:
    """Leave to a label only what none of the labels within it takes."""
    within = [probability[inner].max(axis=0, initial=0) for inner in lexicon.contains]
    return probability * (1.0 - np.array(within))
