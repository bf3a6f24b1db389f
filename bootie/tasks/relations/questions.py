"""What to ask the user about pairs, and why a pair or pattern has not been promoted."""

import numpy as np

from bootie.entries import DEFAULT_METHOD, Entry
from bootie.errors import count
from bootie.loop.iteration import Quota
from bootie.loop.lexicon import best_first, known
from bootie.loop.questions import (
    EXAMPLES,
    NEXT_UP,
    Asked,
    about_items,
    about_patterns,
    doubt,
    pattern_verdict,
    spread_examples,
)
from bootie.results import Mention
from bootie.seeds import identify_pair
from bootie.tasks.relations.corpus import pair_corpus, statements_for
from bootie.tasks.relations.lexicon import LoadedPairs


def pair_questions(relations: LoadedPairs) -> tuple[list[Asked], list[Asked]]:
    chooser = relations.chooser(DEFAULT_METHOD, Quota(NEXT_UP))
    corpus, lexicon = chooser.corpus, chooser.lexicon

    def examples(label: int, item: int) -> list[Mention]:
        own = corpus.statements_of(item)
        best = own[best_first(chooser.by_statement[label, own], corpus.teaches[own], EXAMPLES)]
        return relations.terms.mentions(corpus.statements.extent.where(best))

    def extractions(pattern: int) -> list[Mention]:
        own = corpus.patterns.statements_of(pattern)
        is_new = ~known(lexicon.items)[corpus.item[own]]
        return spread_examples(relations.terms, corpus.statements.extent.where(own[is_new]))

    # An answer also speaks for or against the other pairs that are worded the same way.
    worth = doubt(lexicon, chooser.by_pair) * np.log2(
        2 + corpus.extracts @ np.log(np.maximum(corpus.patterns.item_counts, 1))
    )
    pairs = about_items(
        lexicon, chooser.by_pair, worth, lambda item: identify_pair(*corpus.pair(item)), examples
    )
    patterns = about_patterns(
        corpus, lexicon, lambda n: str(corpus.patterns.pattern(n)), extractions
    )
    return list(pairs), list(patterns)


def why_not_pair(relations: LoadedPairs, sought: Entry, method: str) -> list[str]:
    kind, text = sought.kind, sought.text
    corpus = pair_corpus(relations.terms.corpus, relations.entries, [sought])
    if not len(found := statements_for(corpus, kind, text)):
        return ["It matches nothing in the corpus. A pair's terms must be near in one sentence."]
    if not corpus.statements.is_fact[found].any():
        return ["Wherever it occurs, it is denied, asked or only supposed."]
    if not relations.labels:
        return ["The project has no relation yet."]
    pair = sought._replace(key=identify_pair(*corpus.pair(corpus.item[found[0]]))[1])
    chooser = relations.chooser(method, Quota(1), also=pair if kind == "pair" else None)
    own, lexicon, scores = chooser.corpus, chooser.lexicon, chooser.scores
    items = own.items_for([corpus.pair(item) for item in np.unique(corpus.item[found])])
    if kind == "pattern":
        return pattern_verdict(lexicon, items[items >= 0].tolist(), "pair")
    occurs = f"Its terms meet {count(len(found), 'time')}."
    if (item := items[0]) < 0:
        return [occurs, "It is no candidate: its terms are not whole, or are unlike the seeds'."]
    return [occurs] + [
        f"For {label}, {scores.method} now scores it {row[item]:.2f}, "
        + (
            f"but {obstacle}."
            if (obstacle := chooser.obstacle(number, item))
            else f"and promotes from {scores.promote_from}."
        )
        if allowed[item]
        else f"For {label}, one of its terms has a label that does not fit."
        for number, (label, row, allowed) in enumerate(
            zip(lexicon.labels, chooser.by_pair, chooser.allowed, strict=True)
        )
    ]
