"""Running spaCy on a batch of passages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import use_ops

from bootie.errors import BootieError
from bootie.text.parsed import COLUMNS, Flag, Parsed, Pos
from bootie.text.passages import Passage
from bootie.text.sentences import tokenise

# bootie must learn its labels, so nothing that knows entities is even loaded.
UNUSED_COMPONENTS = ["ner", "entity_ruler", "entity_linker", "lemmatizer", "trainable_lemmatizer"]
PASSAGES_AT_ONCE = 64
MOST_WORDS = 200_000

_ATTRIBUTES: list[int | str] = ["IDX", "TAG", "POS", "DEP", "HEAD", "SENT_START", "IS_STOP"]


@lru_cache(maxsize=2)
def load_pipeline(model: str) -> Language:
    try:
        # numpy's own BLAS is faster here than the one that spaCy bundles.
        with use_ops("numpy", use_blis=False):
            nlp = spacy.load(model, exclude=UNUSED_COMPONENTS)
    except (OSError, ImportError, ValueError, AttributeError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise BootieError(
            f'The spaCy pipeline "{model}" cannot be loaded: {cause}\n'
            'Install it with "python -m spacy download NAME", or give --model a pipeline\'s '
            'folder, or "blank:" and a language code, as in "blank:en".'
        ) from error
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = MOST_WORDS
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    return nlp


def model_versions(model: str) -> dict[str, str]:
    return {"model_version": load_pipeline(model).meta["version"], "spacy": spacy.about.__version__}


def annotate(model: str, batch: Sequence[tuple[int, Passage]]) -> Parsed:
    """Parse passages, each given with its document's number."""
    nlp = load_pipeline(model)
    tokens = tokenise(batch)
    if not len(tokens):
        return tokens
    texts, position = _rewritten(tokens)
    # The attribute ruler would take a third of the time; `_part_of_speech` stands in for it.
    docs = nlp.pipe(texts, batch_size=PASSAGES_AT_ONCE, disable=["attribute_ruler"])
    words = _words(docs, texts)
    relations, relation = np.unique(words["DEP"], return_inverse=True)
    relation_names = [nlp.vocab.strings[int(key)] for key in relations]
    pos = _parts_of_speech(nlp, words["TAG"], words["POS"])
    # A pipeline remembers each word, which doubles its speed, so now and then it starts afresh.
    if len(nlp.vocab) > MOST_WORDS:
        load_pipeline.cache_clear()

    word = np.searchsorted(words["IDX"], position, side="right") - 1
    opens_word = np.diff(word, prepend=-1) > 0
    first_token = np.searchsorted(position, words["IDX"], side="right") - 1
    head_word = np.where(opens_word, word + words["HEAD"][word], word)
    flags = tokens.flags | (
        opens_word * Flag.OPENS_WORD
        | (opens_word & (words["SENT_START"][word] == 1)) * Flag.OPENS_SENTENCE
        | words["IS_STOP"][word] * Flag.STOP_WORD
    )
    head = first_token[head_word] - np.arange(len(word))
    found = {"flags": flags, "pos": pos[word], "relation": relation[word], "head": head}
    columns = {name: values.astype(COLUMNS[name]) for name, values in found.items()}
    return replace(tokens, relations=relation_names, **columns)


def _rewritten(tokens: Parsed) -> tuple[list[str], np.ndarray]:
    """Write each passage with single spaces for spaCy.

    Also return each token's offset in those texts, laid end to end.
    """
    opens = tokens.flags & int(Flag.OPENS_SENTENCE) > 0
    spaced = (tokens.flags & int(Flag.AFTER_SPACE) > 0) & ~opens
    pieces = zip(spaced.tolist(), tokens.form.tolist(), strict=True)
    text = "".join([" " * space + tokens.forms[form] for space, form in pieces])
    length = np.array([len(form) for form in tokens.forms], np.int64)[tokens.form]
    position = (length + spaced).cumsum() - length
    return [text[start:end] for start, end in pairwise([*position[opens], len(text)])], position


def _words(docs: Iterable[Doc], texts: list[str]) -> dict[str, np.ndarray]:
    """Gather the attributes of spaCy's tokens, with offsets running on across the passages."""
    tables = [doc.to_array(_ATTRIBUTES) for doc in docs]
    words = dict(zip(map(str, _ATTRIBUTES), np.concatenate(tables).T, strict=True))
    for name in ("IDX", "HEAD", "SENT_START", "IS_STOP"):
        words[name] = words[name].astype(np.int64)
    starts = np.cumsum([0, *map(len, texts[:-1])])
    words["IDX"] += np.repeat(starts, [len(table) for table in tables])
    return words


def _parts_of_speech(nlp: Language, tags: np.ndarray, universal: np.ndarray) -> np.ndarray:
    pos = np.zeros(len(tags), np.uint8)
    for key in np.unique(universal):
        pos[universal == key] = Pos.__members__.get(nlp.vocab.strings[int(key)], Pos.UNKNOWN)
    for key in np.unique(tags[(pos == Pos.UNKNOWN) & (tags != 0)]):
        pos[(tags == key) & (pos == Pos.UNKNOWN)] = _part_of_speech(
            nlp, nlp.vocab.strings[int(key)]
        )
    return pos


def _part_of_speech(nlp: Language, tag: str) -> Pos:
    """Ask the pipeline what one of its fine-grained tags means."""
    doc = Doc(nlp.vocab, words=["word"], tags=[tag])
    if nlp.has_pipe("attribute_ruler"):
        nlp.get_pipe("attribute_ruler")(doc)
    return Pos.__members__.get(doc[0].pos_, Pos.UNKNOWN)
