"""Signs that an item is a whole term, and not a fragment, a merger or a term with a modifier."""

import numpy as np

from bootie.corpus.spans import Spans, following
from bootie.tasks.forms import Forms


def boundary_cues(forms: Forms) -> dict[str, np.ndarray]:
    """Return the cues that hold whatever the label, each with a value for each item."""
    task, tokens, span = forms.task, forms.tokens, forms.span
    item, first, second = forms.splits
    frequency = np.append(task.frequency, 0)  # The extra 0 answers for halves that are no items.
    is_common, is_phrase = ~task.is_name, forms.words > 1
    is_full_name = task.is_name & is_phrase & (forms.wholeness > 0)
    seen_once = forms.frequency == 1

    def outnumbered_by(half: np.ndarray) -> np.ndarray:
        return forms.most(item, np.log1p(frequency[half]) - np.log(forms.frequency[item]))

    heads_phrases = np.bincount(
        second[(second >= 0) & forms.is_candidate[item]], minlength=task.size
    )
    word_frequency = tokens.frequency(tokens.has_letter)[span.start]
    before_noun = following(tokens.is_content & ~tokens.opens_sentence)[task.spans.end - 1]
    characters = np.subtract(*tokens.characters(span)[::-1])
    return {
        "stands whole, if a name": forms.wholeness * task.is_name,
        "stands whole, if common": forms.wholeness * is_common,
        "is common": is_common,
        "frequency": np.log(forms.frequency),
        "frequency, if common": np.log(forms.frequency) * is_common,
        "seen once": seen_once,
        "seen once, if common": seen_once & is_common,
        "several words, if common": is_phrase & is_common,
        "several words, if a name": is_phrase & ~is_common,
        "start is commoner": outnumbered_by(first),
        "end is commoner, if common": outnumbered_by(second) * is_common,
        "ends in a full name": forms.most(item, np.append(is_full_name, False)[second]),
        "heads many phrases": np.log1p(heads_phrases) * (is_common & ~is_phrase),
        "seldom a noun": np.log(np.maximum(word_frequency / forms.frequency, 1))
        * (span.length == 1),
        "modifies a noun": forms.share(before_noun),
        "part of a written word": forms.share(_is_part_of_word(task.spans, forms)),
        "has punctuation": span.total(~tokens.is_alphanumeric) > 0,
        "very short": (characters < 4) & ~forms.is_abbreviation,
        "is an abbreviation": forms.is_abbreviation,
    }


def _is_part_of_word(spans: Spans, forms: Forms) -> np.ndarray:
    """Mark the spans that have more letters on either side before the next space."""
    tokens = forms.tokens
    written = Spans.runs(np.ones(len(tokens), bool), tokens.after_space)
    word = tokens.after_space.cumsum(dtype=np.int32) - 1
    around = Spans(written.start[word[spans.start]], written.end[word[spans.end - 1]])
    return around.total(tokens.has_letter) > spans.total(tokens.has_letter)
