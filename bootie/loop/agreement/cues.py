"""The cues from patterns, spelling and boundaries. Each has a row for each label, or one for all.

A member is left out of its own lifts. The documents' votes and the promoted patterns do not leave
it out, so they lean a little in its favour.
"""

import numpy as np

from bootie.learn.lift import Lift, lift
from bootie.loop.agreement.views import Anchors, Views
from bootie.loop.method import Lexicon, Standing, holds

Cues = dict[str, np.ndarray]

# Two more patterns or letter runs that say nothing, so that one lucky match cannot decide.
DAMPING = 2


def pattern_cues(
    views: Views, anchors: Anchors, lexicon: Lexicon, members: np.ndarray
) -> tuple[Cues, Lift]:
    usable = lexicon.patterns != Standing.REJECTED
    total = views.pattern_total + DAMPING
    lifts = lift(views.patterns, members, anchors.pattern_shares, usable)
    fit = lifts.by_item / total

    listed = views.forms.listed_with
    neighbours = (listed @ lexicon.members.T).T
    promoted = np.log1p(views.task.count_extracting(holds(lexicon.patterns)))
    cues = {
        "fits the label": np.tanh(fit / 2) * 2,
        "weight of evidence": np.minimum(lifts.by_item / np.sqrt(total), 12),
        "fits a rival": lexicon.best_rival(fit),
        "documents that agree": views.discourses.agreement(lexicon, lifts.by_feature),
        "promoted patterns": promoted,
        "a rival's promoted patterns": lexicon.best_rival(promoted),
        "a seed pattern": views.task.extracted_by(lexicon.patterns == Standing.GIVEN),
        "listed with members": (neighbours - lexicon.best_rival(neighbours))
        / (listed.sum(axis=1) + 1),
    }
    return cues, lifts


def spelling_cues(views: Views, anchors: Anchors, lexicon: Lexicon, members: np.ndarray) -> Cues:
    total = views.letter_total + DAMPING
    letters = lift(views.letters, members, anchors.letter_shares).by_item / total
    shape = lift(views.shapes, members, anchors.shape_shares).by_item
    forms = views.forms
    return {
        "letters": np.tanh(letters),
        "letters of a rival": lexicon.best_rival(letters),
        "shape": shape / 10,
        "name or noun, as the seeds": np.log(anchors.kind),
        "abbreviates a member": lexicon.members[:, forms.meant] & forms.is_abbreviation,
    }


def boundary_cues(views: Views, lexicon: Lexicon) -> Cues:
    """Add, to the cues that hold for any label, those that depend on what this one holds."""
    forms = views.forms
    item, first, second = forms.splits
    held = np.pad(lexicon.members, ((0, 0), (0, 1)))  # The padding answers for "no item", -1.
    return views.boundaries | {
        "a member with a modifier": np.array([forms.most(item, row[second]) for row in held])
        * ~forms.task.is_name,
        "a member with words after it": np.array([forms.most(item, row[first]) for row in held]),
    }


def prior_cues(views: Views, lexicon: Lexicon) -> Cues:
    """How likely any candidate is to be right, before it has been looked at."""
    size, is_name = views.task.size, views.forms.is_name
    rivals = np.log1p(lexicon.rivals.sum(axis=1, keepdims=True, dtype=np.float32))
    found = np.log1p(lexicon.members.sum(axis=1, keepdims=True, dtype=np.float32) / 100)
    return {
        "constant": np.ones(size, np.float32),
        "rivals, if a name": rivals * is_name,
        "rivals, if common": rivals * ~is_name,
        "found so far, if common": found * ~is_name,
    }
