"""The one kind of error that is the user's to fix."""

from collections.abc import Sequence


class BootieError(Exception):
    """A fault in the input. The message gives the place, the cause and the remedy."""


def no_seeds() -> BootieError:
    return BootieError(
        'The project has no seeds.\nAdd some, as in "bootie add --seeds people.txt".'
    )


def no_terms(has_relations: bool) -> BootieError:
    if not has_relations:
        return no_seeds()
    return BootieError(
        "This needs labels of terms, and the project has only relations.\n"
        'Add some, as in "bootie add --seeds people.txt". "bootie tag" and spacy-model need none.'
    )


def takes_no_seeds() -> BootieError:
    return BootieError(
        "Attributes are learned from the articles, so there are no seeds, terms or patterns.\n"
        'Put known values in the articles\' "attributes", and give their file to --corpus.'
    )


def count(number: int, noun: str) -> str:
    """Put a number before a noun, for a message.

    >>> count(1, "file"), count(2000, "file")
    ('1 file', '2,000 files')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(texts: Sequence[str], most: int = 5) -> str:
    """List the first few of some texts, for a message.

    >>> quoted(["a", "b", "c"], most=2)
    '"a", "b" and 1 more'
    """
    shown = ", ".join(f'"{text}"' for text in texts[:most])
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown


def no_patterns(text: str) -> BootieError:
    return BootieError(f'"{text}" is a pattern or a pair, and this task has none.\nGive a keyword.')
