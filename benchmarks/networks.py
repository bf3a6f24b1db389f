"""Training each of the default method's networks. It needs PyTorch, which bootie does not."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss
from torch.nn.functional import dropout

from benchmarks.episodes import Lesson, Text
from bootie.models.defaults import ENGLISH, MULTILINGUAL
from bootie.models.states import unpacked
from bootie.tasks.terms import finder, networks
from bootie.tasks.terms.networks import MARGIN
from bootie.tasks.terms.occurrences import Occurrences
from bootie.tasks.terms.strings import Strings
from bootie.text.hashes import among
from bootie.text.spans import Spans

HIDDEN, PROJECTED, ROW_HIDDEN = 48, 32, 32
WINDOW, WINDOWS, BATCH = 20, 300, 128
ROW_STEPS = 400  # With more, they learn the corpora, and do worse on new ones.
MOST_MENTIONS = (
    2000  # Of each label in an episode, so that a large text does not outweigh the rest.
)
STATE_DROPOUT, UNKNOWN_ENCODER = 0.35, 0.25
ENCODERS = (ENGLISH, MULTILINGUAL)

Episode = tuple[Text, list[Lesson]]
Arrays = dict[str, np.ndarray]
Tensors = dict[str, Any]


def fit_first(episodes: Iterable[Episode], steps: int) -> Arrays:
    chance = np.random.default_rng(0)

    def windows() -> Iterator[Arrays]:
        for text, lessons in episodes:
            views = text.views
            any_gold = Spans.joined(*text.gold.values()).cover(len(views.tokens))
            for lesson in lessons:
                at, rows = _windows(text, lesson, any_gold, chance)
                is_read = views.row[at] >= 0
                states = np.zeros((*at.shape, 384), np.uint8)
                centre = np.zeros(768, np.float32)
                if len(views.read):
                    states, centre = views.states[views.row[at]], views.mean
                shared = {"state": lesson.state, "centre": centre}
                yield rows | {
                    "general": views.general[at],
                    "likeness": lesson.likeness.T[at],
                    "states": states,
                    "is_read": is_read,
                    "encoder": np.full(len(at), ENCODERS.index(text.encoder)),
                    **{
                        name: np.tile(row.astype(np.float16), (len(at), 1))
                        for name, row in shared.items()
                    },
                }

    data = joined(windows())
    shapes = {
        f"first.{name}": (data[name].shape[-1], HIDDEN)
        for name in ("general", "likeness", "summary")
    }
    shapes |= {"first.states": (PROJECTED, HIDDEN), "first.product": (PROJECTED, HIDDEN)}
    shapes |= {f"projection.{name}": (768, PROJECTED) for name in ENCODERS}

    def loss(w: Tensors, batch: Arrays) -> Any:
        x = _tensors(batch, but="states")
        projected, mean = torch.zeros(BATCH, WINDOW, PROJECTED), torch.zeros(BATCH, 1, PROJECTED)
        is_known = chance.random(BATCH) > UNKNOWN_ENCODER
        for number, name in enumerate(ENCODERS):
            own = np.flatnonzero(
                (batch["encoder"] == number) & is_known & batch["is_read"].any(axis=1)
            )
            kept = dropout(torch.ones(768, 1), STATE_DROPOUT) * w[f"projection.{name}"]
            states = torch.from_numpy(unpacked(batch["states"][own]))
            projected[own] = (states @ kept - (x["centre"][own] @ kept)[:, None]) * x["is_read"][
                own, :, None
            ]
            mean[own] = (x["state"][own] @ kept)[:, None]
        shared = networks.label_free(w, x["general"], projected)
        hidden = networks.first_pass(
            w, shared, x["likeness"], x["summary"][:, None], projected, mean
        )
        return _token_loss(networks.token_odds(w, "first", hidden), x)

    return _trained(shapes | _body("first"), data, loss, steps, BATCH)


def second_inputs(
    episodes: Iterable[Episode], weights: Arrays
) -> Iterator[tuple[Text, list[Lesson], np.ndarray, list[np.ndarray], Iterator[np.ndarray]]]:
    chance, first = np.random.default_rng(0), None
    for text, lessons in episodes:
        if first is None or first.views is not text.views:
            first = finder.FirstPass(text.views, weights, text.encoder)
        hidden = [first.hidden(each.likeness, each.about, each.state) for each in lessons]
        # Some labels are left without rivals, as if each had been seeded alone.
        is_joined = chance.random(len(lessons)) > 0.3
        rivals = is_joined & is_joined[:, None] & ~np.eye(len(lessons), dtype=bool)
        chances = [finder.first_chances(weights, each) for each in hidden]
        yield text, lessons, rivals, hidden, finder.guesses(text.views, chances, rivals)


def fit_second(episodes: Iterable[Episode], weights: Arrays, steps: int) -> Arrays:
    chance = np.random.default_rng(1)

    def windows() -> Iterator[Arrays]:
        for text, lessons, _, hidden, guesses in second_inputs(episodes, weights):
            for lesson, own, guess in zip(lessons, hidden, guesses, strict=True):
                at, rows = _windows(text, lesson, finder.first_chances(weights, own)[0], chance)
                yield rows | {
                    "hidden": own[at].astype(np.float16),
                    "guess": guess.T[at].astype(np.float16),
                }

    data = joined(windows())
    shapes = {
        f"second.{name}": (data[name].shape[-1], HIDDEN) for name in ("hidden", "guess", "summary")
    }

    def loss(w: Tensors, batch: Arrays) -> Any:
        x = _tensors(batch)
        hidden = networks.second_pass(w, x["hidden"], x["guess"], x["summary"][:, None])
        return _token_loss(networks.token_odds(w, "second", hidden), x)

    return _trained(shapes | _body("second"), data, loss, steps, BATCH)


class Outcome(NamedTuple):
    """What the token networks made of an episode, for the last two networks to learn from."""

    terms: list[Arrays]  # For each label, a row for each of its strings.
    occurrences: Occurrences  # Without `by_string`, which is the term network's to give.
    is_mention: np.ndarray
    rivals: np.ndarray


def outcomes(episodes: Iterable[Episode], weights: Arrays) -> Iterator[Outcome]:
    for text, lessons, rivals, hidden, guesses in second_inputs(episodes, weights):
        views, inputs = text.views, zip(hidden, guesses, lessons, strict=True)
        odds = (finder.second_odds(weights, own, guess, it.about) for own, guess, it in inputs)
        mentions = [finder.mentions_from(views.tokens, each) for each in odds]
        if not all(each.spans.size for each in mentions):
            continue
        strings = Strings(views, mentions)
        is_seed = np.array(
            [among(strings.hashes, views.tokens.hashes(each.seed_spans)) for each in lessons]
        )
        terms = []
        for number, lesson in enumerate(lessons):
            string, _, features = strings.features(number, rivals[number], lesson.examples)
            hashes = strings.hashes[string]
            is_right = [text.label_of.get(each) == lesson.label for each in hashes.tolist()]
            # The top of each list matters most, so the rest is only sampled.
            rank = np.argsort(np.argsort(-strings.mean[number, string]))
            is_drawn = hashes % np.uint64(997) < 997 * 400 / (rank + 1)
            terms.append(
                {"string": string, "features": features, "is_right": np.array(is_right)}
                | {"is_taught": is_drawn & ~is_seed[number, string]}
            )
        # As in `train`, only text that was read is labelled, if any was.
        is_read = views.row[strings.occurrences.start] >= 0
        kept = is_read | (len(views.read) == 0)
        spans, string = strings.occurrences.where(kept), strings.string[kept]
        chances = np.array([each.chances_at(spans) for each in mentions])
        document = views.tokens.parsed.document[spans.start]
        found = Occurrences(
            spans, string, document, is_read[kept], chances, chances, is_seed[:, string]
        )
        is_mention = np.array([among(spans.code, text.gold[each.label].code) for each in lessons])
        yield Outcome(terms, found, is_mention, rivals)


def term_rows(outcomes: Iterable[Outcome]) -> Iterator[Arrays]:
    for outcome in outcomes:
        for own in outcome.terms:
            yield {name: own[name][own["is_taught"]] for name in ("features", "is_right")}


def mention_rows(outcomes: Iterable[Outcome], weights: Arrays) -> Iterator[Arrays]:
    chance = np.random.default_rng(0)
    for terms, found, is_mention, rivals in outcomes:
        by_string = np.zeros((len(terms), 1 + max(t["string"].max() for t in terms)), np.float32)
        for row, own in zip(by_string, terms, strict=True):
            row[own["string"]] = expit(networks.row_odds(weights, "term", own["features"]))
        scored = found._replace(by_string=by_string[:, found.string])
        for row, (own, features) in zip(is_mention, scored.features(rivals), strict=True):
            drawn = chance.permutation(len(own))[:MOST_MENTIONS]
            yield {"features": features[drawn], "is_right": row[own][drawn]}


def fit_rows(name: str, rows: Iterable[Arrays]) -> Arrays:
    data = joined(rows)
    width = data["features"].shape[1]
    parts = {"input": (width, ROW_HIDDEN), "bias": (ROW_HIDDEN,), "output": (ROW_HIDDEN, 1)}
    parts |= {"output_bias": (1,), "direct": (width, 1)}

    def loss(w: Tensors, batch: Arrays) -> Any:
        x = _tensors(batch)
        return log_loss(networks.row_odds(w, name, x["features"]), x["is_right"])

    shapes = {f"{name}.{part}": shape for part, shape in parts.items()}
    return _trained(shapes, data, loss, ROW_STEPS, 512)


def _windows(
    text: Text, lesson: Lesson, tempting: np.ndarray, chance: np.random.Generator
) -> tuple[np.ndarray, Arrays]:
    """Draw stretches of tokens: around mentions, around `tempting` ones, and anywhere."""
    size, gold = len(text.views.tokens), text.gold[lesson.label]
    windows = min(WINDOWS, 10 + size // 50)
    inside, counts = gold.cover(size), ~lesson.seed_spans.cover(size)
    first, last = (np.bincount(edge, minlength=size) > 0 for edge in (gold.start, gold.end - 1))
    parts = (
        ((first & counts) + 1e-9, 0.3),
        (tempting.astype(float) * counts + 1e-9, 0.35),
        (np.ones(size), 0.35),
    )
    centres = chance.choice(size, windows, p=sum(share * p / p.sum() for p, share in parts))
    at = (
        (centres - chance.integers(MARGIN, WINDOW - MARGIN, windows))[:, None] + np.arange(WINDOW)
    ).clip(0, size - 1)
    targets = np.column_stack([inside, first, last, ~last, ~first])
    matters = np.column_stack([counts] * 3 + [counts & inside] * 2)
    scored = at[:, MARGIN:-MARGIN]
    return at, {
        "targets": targets[scored],
        "matters": matters[scored],
        "summary": np.tile(lesson.about, (windows, 1)),
    }


def _token_loss(odds: Any, x: Tensors) -> Any:
    return log_loss(odds, x["targets"], x["matters"])


def _body(name: str) -> dict[str, tuple[int, ...]]:
    shapes = {"bias": (HIDDEN,), "kernels": (MARGIN, 3, HIDDEN, HIDDEN), "biases": (MARGIN, HIDDEN)}
    shapes |= {"output": (HIDDEN, 5), "output_bias": (5,)}
    return {f"{name}.{part}": shape for part, shape in shapes.items()}


def _trained(
    shapes: dict[str, tuple[int, ...]],
    data: Arrays,
    loss: Callable[[Tensors, Arrays], Any],
    steps: int,
    size: int,
) -> Arrays:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    weights = {
        name: (
            torch.zeros(shape)
            if "bias" in name
            else torch.randn(shape) * 0.4 / math.sqrt(shape[-2])
        ).requires_grad_()
        for name, shape in shapes.items()
    }
    wide = [w for name, w in weights.items() if name.startswith("projection")]
    narrow = [w for name, w in weights.items() if not name.startswith("projection")]
    groups = [{"params": narrow, "weight_decay": 0.05}, {"params": wide, "weight_decay": 1.0}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [6e-3, 1.2e-3], total_steps=steps, pct_start=0.1
    )
    chance, rows = np.random.default_rng(0), len(next(iter(data.values())))
    for _ in range(steps):
        batch = chance.integers(rows, size=size)
        optimiser.zero_grad()
        loss(weights, {name: values[batch] for name, values in data.items()}).backward()
        optimiser.step()
        schedule.step()
    return {name: w.detach().numpy() for name, w in weights.items()}


def _tensors(batch: Arrays, but: str = "") -> Tensors:
    return {name: torch.from_numpy(values).float() for name, values in batch.items() if name != but}


def joined(parts: Iterable[Arrays]) -> Arrays:
    listed = list(parts)
    return {name: np.concatenate([part[name] for part in listed]) for name in list(listed[0])}
