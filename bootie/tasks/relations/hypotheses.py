"""Putting a relation into words, and asking whether each statement implies those words.

"Acme's boss, Ada Reed, said" implies "Ada Reed is the chief executive of Acme". "Acme spokesman Ada
Reed" does not, however alike the two are in their arguments and their shape.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bootie.labels import label_key
from bootie.patterns.notation import SECOND_SLOT, SLOT
from bootie.tasks.relations.phrasing import Premise
from bootie.text.english import ENDINGS_OF_RELATIONS

#: For each premise and hypothesis, the probabilities of contradiction, entailment and neither.
type Infer = Callable[[Sequence[tuple[str, str]]], np.ndarray]

MOST_WORDINGS, MOST_COMPARED, MOST_HYPOTHESES = 4, 4, 2
LEAST_RECALL, LEAST_GAIN = 0.5, 0.08
# A few examples may all imply too narrow a wording by chance, so narrowness counts for less.
BASE_RATE_WEIGHT = 0.5
_SLOTS = re.compile(r"\[[XY]\]")


class Example(NamedTuple):
    premise: Premise
    pair: int
    wording: str


class Hypotheses(NamedTuple):
    """Some wordings of a relation, and how well they tell its statements from others."""

    wordings: Sequence[str] = ()
    recall: float = 0.0  # The share of the examples that imply one of them.
    base_rate: float = 0.0  # The share that do of all statements between such arguments.

    def verdicts(self, premises: Sequence[Premise], infer: Infer) -> tuple[np.ndarray, np.ndarray]:
        """Give the chance that each premise implies some wording, and that it denies them all."""
        denies, implies, _ = _verdicts(premises, self.wordings, infer)
        return implies.max(axis=0), denies.min(axis=0)


def chosen_hypotheses(
    relation: str,
    examples: Sequence[Example],
    common: Sequence[str],
    others: Sequence[Premise],
    infer: Infer,
) -> Hypotheses:
    """Try the relation's name, its examples' wordings and some `common` ones, and keep the best."""
    own = Counter(example.wording for example in examples if example.wording)
    tried = [*(wording for wording, _ in own.most_common(MOST_WORDINGS)), *from_name(relation)]
    tried = list(dict.fromkeys([*tried, *common]))
    # A pair implies a wording if any of its statements does, but cannot speak for its own alone.
    pairs, pair = np.unique([example.pair for example in examples], return_inverse=True)
    by_pair, is_source = np.zeros((2, len(pairs), len(tried)))
    np.maximum.at(by_pair, pair, _verdicts([e.premise for e in examples], tried, infer)[1].T)
    np.maximum.at(is_source, pair, [[e.wording == each for each in tried] for e in examples])
    counts = (is_source == 0) | (is_source.sum(axis=0) > 1) | (len(pairs) == 1)
    by_pair *= counts

    def recall(chosen: list[int]) -> float:
        counted = counts[:, chosen].any(axis=1).sum()
        return float((by_pair[:, chosen].max(axis=1).sum() + 0.25) / (counted + 0.5))

    best = sorted(range(len(tried)), key=lambda number: -recall([number]))[:MOST_COMPARED]
    by_other = dict(zip(best, _verdicts(others, [tried[n] for n in best], infer)[1], strict=True))

    def base_rate(chosen: list[int]) -> float:
        implied = np.max([by_other[number] for number in chosen], axis=0)
        return float((implied.sum() + 0.5) / (len(others) + 1))

    def worth(chosen: list[int]) -> float:
        return recall(chosen) - BASE_RATE_WEIGHT * base_rate(chosen)

    chosen = max(([number] for number in best), key=worth)
    for _ in range(MOST_HYPOTHESES - 1):
        if worth(more := max(([*chosen, n] for n in best), key=worth)) > worth(chosen) + LEAST_GAIN:
            chosen = more
    if recall(chosen) < LEAST_RECALL:
        return Hypotheses()
    return Hypotheses([tried[number] for number in chosen], recall(chosen), base_rate(chosen))


def from_name(relation: str) -> list[str]:
    """
    >>> from_name("Part-Of")
    ['[X] part of [Y]', '[X] is part of [Y]']
    >>> from_name("chiefExecutive")[1]
    '[Y] is the chief executive of [X]'
    """
    name = label_key(re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", relation))
    frames = ["{X} {} {Y}", "{Y} is the {} of {X}", "{X} is the {} of {Y}"]
    if name.rpartition(" ")[2] in ENDINGS_OF_RELATIONS:
        frames[1:] = ["{X} is {} {Y}"]
    return [frame.format(name, X=SLOT, Y=SECOND_SLOT) for frame in frames]


def filled(wording: str, premise: Premise) -> str:
    """
    >>> filled("[Y] hired [X]", Premise("", "Ada", "Acme"))
    'Acme hired Ada.'
    """
    return _SLOTS.sub(lambda slot: premise.head if slot[0] == SLOT else premise.tail, wording) + "."


def _verdicts(premises: Sequence[Premise], wordings: Sequence[str], infer: Infer) -> np.ndarray:
    """Verdicts by wordings by premises."""
    asked = [(each.text, filled(wording, each)) for wording in wordings for each in premises]
    return infer(asked).T.reshape(3, len(wordings), len(premises))
