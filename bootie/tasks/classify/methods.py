"""The methods by name, with settings that suit TF-IDF. None is imported until it is used."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bootie import learn

ALPHA = 0.1  # TF-IDF rows are short, so the usual pseudo-count of 1 would drown them.
EM = {"unlabelled_weight": 0.3, "max_iter": 5}
GRAPHS = ("lp-zgl", "adsorption", "mad")


class Setup(NamedTuple):
    """What depends on the corpus and its labels."""

    items: int
    dimensions: int
    batch: int  # The items that a wrapper labels in a round.
    per_round: int  # The rarest label's share of those.
    views: list[slice] | None
    bayes: Any
    ridge: Any

    def pooled(self, **options: Any) -> Any:
        pool_size = max(75, 10 * self.batch)
        return learn.CoTraining(
            self.bayes, per_round=self.per_round, pool_size=pool_size, **options
        )

    @property
    def cached(self) -> dict[str, Any]:
        return {"views": self.views, "cache_size": 12 * self.batch, "max_iter": 5}

    @property
    def neighbours(self) -> int:
        return min(7, 1 + self.items // 10)


METHODS: dict[str, Callable[[Setup], Any]] = {
    # A few items' words say little, so they are smoothed more.
    "blend": lambda s: learn.BlendedEM(vectors=s.dimensions, alpha=ALPHA + 20 / s.items),
    "self-training": lambda s: learn.SelfTraining(s.bayes, threshold=0, per_round=6 * s.per_round),
    "nb-em": lambda s: learn.NaiveBayesEM(alpha=ALPHA, balanced=True, **EM),
    "gmm-em": lambda s: learn.GaussianMixtureEM(ridge=0.01, **EM),
    "s3vm": lambda s: learn.S3VM(C=10, stages=3, max_iter=15),
    "dualist": lambda s: learn.Dualist(alpha=ALPHA, boost=50 * ALPHA, balanced=True),
    "yarowsky": lambda s: learn.Yarowsky(),
    "co-training": lambda s: s.pooled(views=s.views),
    "co-training-separate": lambda s: s.pooled(views=s.views, separate=True),
    "co-training-random": lambda s: s.pooled(),
    "co-training-naive": lambda s: learn.NaiveCoTraining(s.bayes, **s.cached),
    "co-training-agreement": lambda s: learn.AgreementCoTraining(s.bayes, subsets=5, **s.cached),
    "greedy-agreement": lambda s: learn.GreedyAgreement(views=s.views, first_rules=10, max_iter=20),
    "co-em": lambda s: learn.CoEM(views=s.views, alpha=ALPHA, balanced=True, **EM),
    "goldman-zhou": lambda s: learn.GoldmanZhou(s.bayes, s.ridge, folds=3, max_iter=2),
    "tri-training": lambda s: learn.TriTraining(s.bayes),
    "lp-zgl": lambda s: learn.HarmonicPropagation(n_neighbors=s.neighbours),
    "adsorption": lambda s: learn.Adsorption(n_neighbors=s.neighbours),
    "mad": lambda s: learn.ModifiedAdsorption(n_neighbors=s.neighbours),
}
