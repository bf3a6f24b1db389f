"""How text is cut into tokens, and when two tokens are the same.

spaCy cuts "ACME INC." and "Acme Inc." differently, so its tokens cannot decide whether a seed
matches. These are finer and depend on neither case nor model. A parse only annotates them.
"""

import re
import unicodedata
from functools import lru_cache

import regex

LONGEST_ABBREVIATION, LONGEST_SYMBOL = 8, 5

# Scripts that put no spaces between words get a token per character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_INVISIBLE = "\u00ad\u200c\u200d\u2060"

TOKEN = regex.compile(
    rf"""
      (?:\p{{L}}\p{{M}}*\.){{2,}}                    # U.S.
    | \d+(?:[.,]\d+)+                                # 1,200.5
    | {_LETTER}+(?:[{_INVISIBLE}]+{_LETTER}+)*
    | ['’](?i:s|t|d|m|re|ve|ll)(?!{_LETTER})         # 's
    | [^\s\p{{Cc}}\p{{Cf}}]\p{{M}}*
    """,
    regex.VERBOSE | regex.VERSION1,
)
# A full stop or a citation that spaCy leaves on a word, as in "vitamin D." and "aspirin[1]".
GLUED_ENDING = r"(?:\.|[.,;:]?[\[(]\d[\d,\[\]()–-]*\.?)$"
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_PLAIN = str.maketrans("‘’´`“”„‐‑‒–−", "''''\"\"\"-----", _INVISIBLE)


class _Kinds(dict[int, str]):
    """A table for `str.translate`, filled in as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        return self.setdefault(
            code, "9" if character.isdigit() else "A" if character.isupper() else "a"
        )


_KINDS = _Kinds()


@lru_cache(maxsize=1 << 16)
def fold(token: str) -> str:
    """Return the spelling that a token shares with its other cases and typographic forms.

    >>> fold("’S"), fold("ﬁrm")
    ("'s", 'firm')
    """
    if token.isascii() and token != "`":
        return token.lower()
    plain = unicodedata.normalize("NFKC", token.translate(_PLAIN))
    folded = unicodedata.normalize("NFKC", plain.casefold())
    # "½" would become three tokens, and a pattern holding it could not be read back.
    return folded if TOKEN.findall(folded) == [folded] else token.lower()


def words_of(text: str) -> tuple[str, ...]:
    """Cut text into folded tokens.

    >>> words_of("ACME  Inc.’s")
    ('acme', 'inc', '.', "'s")
    """
    return tuple(map(fold, TOKEN.findall(text)))


def term_key(text: str) -> str:
    """Return the string that is equal for all spellings of one term."""
    return " ".join(words_of(text))


def is_number(token: str) -> bool:
    return token[0].isdigit() and _NUMBER.fullmatch(token) is not None


def is_in_capitals(word: str) -> bool:
    return len(word) > 1 and word.isupper()


def is_symbol(term: str) -> bool:
    """Say whether a term is one short word in capitals, as a gene or a formula is."""
    return is_in_capitals(term) and len(term) <= LONGEST_SYMBOL and term.isalnum()


def shape_of(form: str) -> str:
    """
    >>> shape_of("McCoy"), shape_of("p53")
    ('AaAaa', 'a99')
    """
    return _shortened(form[:20].translate(_KINDS))


@lru_cache(maxsize=1 << 12)
def _shortened(kinds: str) -> str:
    return re.sub(r"(.)\1\1+", r"\1\1", kinds)


def abbreviates(short: str, long: str) -> bool:
    """Say whether the short form's letters come in order in the long one, from its first.

    >>> abbreviates("ARF", "acute renal failure"), abbreviates("ARF", "renal failure")
    (True, False)
    """
    is_word = " " in short or (short.istitle() and len(short) > 4)
    if is_word or not 2 <= len(short) <= min(LONGEST_ABBREVIATION, len(long) - 3):
        return False
    wanted, letters = (list(filter(str.isalpha, text.lower())) for text in (short, long))
    remaining = iter(letters)
    return wanted[:1] == letters[:1] and all(letter in remaining for letter in wanted)
