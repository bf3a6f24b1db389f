"""Which models a new project gets, going by its language."""

import json
import logging
import re
from importlib.util import find_spec
from pathlib import Path

from bootie.errors import BootieError
from bootie.parallel.installed import located

#: For topics, senses and BREDS, which compare short texts; and for reading terms in context.
PHRASES = "Xenova/all-MiniLM-L6-v2"
ENGLISH, MULTILINGUAL = "google-bert/bert-base-cased", "google-bert/bert-base-multilingual-cased"
#: For relations in English: it says whether one sentence follows from another.
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
# spaCy's small pipelines are named for their language, and for news or else for web text.
WEB_PIPELINES = ("en", "zh")

logger = logging.getLogger(__name__)


def language_of(model: str) -> str:
    """
    >>> language_of("blank:es"), language_of("de_core_news_sm")
    ('es', 'de')
    """
    if (meta := Path(model, "meta.json")).exists():
        return json.loads(meta.read_bytes()).get("lang", "en")
    return re.split("[_:]", model.removeprefix("blank:"))[0]


def choose_model(model: str | None, language: str | None, *, needs_grammar: bool = True) -> str:
    if language is not None and not re.fullmatch("[a-z]{2,3}", language := language.lower()):
        raise BootieError(f'"{language}" is not a language\'s code.\nGive one such as de or zh.')
    if model is not None:
        if language not in (None, language_of(model)):
            raise BootieError(
                f"{model} is not for the language {language}.\nLeave out one of the two."
            )
        return located(model)
    language = language or "en"
    pipeline = f"{language}_core_{'web' if language in WEB_PIPELINES else 'news'}_sm"
    if needs_grammar and find_spec(pipeline):
        return pipeline
    if needs_grammar:
        logger.warning(
            f"{pipeline} is not installed, so this project uses blank:{language}, which has no "
            f'grammar. If spaCy has it, run "python -m spacy download {pipeline}" and then '
            f'"bootie switch --model {pipeline}".'
        )
    return f"blank:{language}"
