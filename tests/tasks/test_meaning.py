"""Telling a relation from others between the same types, on model-written sentences."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import column, rows, write

from bootie import Project
from bootie.tasks.relations.hypotheses import Example, chosen_hypotheses
from bootie.tasks.relations.phrasing import Premise

CHIEFS = {
    "Corvane Systems chief executive Ada Brightwell said that sales rose.": "Ada Brightwell",
    "Halden Foods chief executive Tomas Reyne said that costs fell.": "Tomas Reyne",
    "Mira Okafor, chief executive of Pellam Bank, resigned.": "Mira Okafor",
    "Lucan Freight chief executive Jonas Whitlock said that trade was slow.": "Jonas Whitlock",
    "Denholm Steel chief executive Petra Lindqvist praised the staff.": "Petra Lindqvist",
    "Tessaly Motors CEO Ivo Marchetti said that demand was strong.": "Ivo Marchetti",
}
OTHERS = [
    "Norwick Paper spokesman Omar Haddad said that sales rose.",
    "Quarrie Labs spokesman Colin Marsh said that costs fell.",
    "Halden Foods spokeswoman Ruth Calloway said that trade was slow.",
    "Orrin Shipping analyst Nadia Kerr said that demand was strong.",
    "Selma Voss said that she had left the meeting at Bramble Energy.",
]
DEALS = {
    "Corvane Systems bought Halden Foods.": ["Halden Foods"],
    "Pellam Bank bought Lucan Freight for $3bn.": ["Lucan Freight"],
    "Denholm Steel bought Tessaly Motors and Norwick Paper.": ["Tessaly Motors", "Norwick Paper"],
    "Quarrie Labs bought Orrin Shipping in May.": ["Orrin Shipping"],
    "Arden Group bought US rival Wendel Optics.": ["Wendel Optics"],
    "Kestrel Media acquired Farrow Books.": ["Farrow Books"],
    "Bolt Mills bought 100 trucks.": [],
    "Vale Air bought France.": [],
    "Tarn Mining sold Usk Cement.": [],
}
WEDDINGS = [
    "Ada Reed and Bo Lind married in 1990.",
    "Cyril Nash and Dora Pell married last spring.",
    "Gus Stone and Hilda Tarn married in Oslo.",
    "Edgar Quill married Fay Rook.",
    "Fay Rook married Edgar Quill in May.",
    "Mona Ames married Ned Birch.",
    "Ivo Usk and Jana Vale divorced.",
    "Karl Webb and Lena Yates visited Paris.",
]


def grown(texts, seeds):
    corpus = write("corpus.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    project = Project.init(corpus=corpus)
    project.add(seeds=seeds)
    project.iterate(3)
    return project


def held():
    return set(rows("select head, tail from pairs where status in ('seed', 'promoted')"))


def test_a_spokesman_is_no_chief_executive_though_a_seed_is_stated_loosely():
    seeds = ["Corvane Systems\tAda Brightwell", "Halden Foods\tTomas Reyne"]
    seeds += ["Pellam Bank\tMira Okafor", "Bramble Energy\tSelma Voss"]

    with grown([*CHIEFS, *OTHERS], {"r": seeds}):
        assert {tail for _, tail in held()} == {*CHIEFS.values(), "Selma Voss"}
        assert not [each for each in column("select pattern from patterns") if "spokes" in each]


def test_a_slot_of_companies_takes_no_number_or_country():
    with grown(DEALS, {"r": ["[X] bought [Y]"]}):
        assert sorted(tail for _, tail in held()) == sorted(
            n for own in DEALS.values() for n in own
        )


@pytest.mark.parametrize(
    ("seeds", "declared"),
    [
        ("Ada Reed\tBo Lind\nCyril Nash\tDora Pell", ""),
        ("[X] married [Y]", "[wed]\nsymmetric = true"),
    ],
)
def test_a_symmetric_relation_keeps_each_pair_once(seeds, declared):
    write("s/wed.txt", seeds)
    write("s/labels.toml", declared)

    with grown(WEDDINGS, "s") as project:
        couples = sorted(" & ".join(sorted(name.split()[0] for name in pair)) for pair in held())
        assert couples == ["Ada & Bo", "Cyril & Dora", "Edgar & Fay", "Gus & Hilda", "Mona & Ned"]
        assert "both ways" in str(project.why("Hilda Tarn\tGus Stone").why_not)

        project.reject("Sara Finch -> Rex Ewing")
        texts = ["Otto Crane and Pia Dunn married.", "Rex Ewing and Sara Finch married."]
        assert [len(each.relations) for each in project.tag(texts=texts)] == [1, 0]
        project.export("seeds", "out")
        assert Path("out/labels.toml").exists() == bool(declared)


def test_a_wording_is_not_tested_on_the_one_example_that_it_came_from():
    def infer(pairs):
        """A premise implies just the hypotheses that have one of its words."""
        implied = np.array([text.split()[0] in hypothesis for text, hypothesis in pairs], float)
        return np.column_stack([0 * implied, implied, 1 - implied])

    verbs = ["hired", "hired", "hired", "met"]
    examples = [Example(Premise(v, "A", "B"), n, f"[X] {v} [Y]") for n, v in enumerate(verbs)]
    others = [Premise(verb, "A", "B") for verb in ("hired", "met", "sued")]

    wordings, recall, base_rate = chosen_hypotheses("r", examples, [], others, infer)

    assert wordings == ["[X] hired [Y]"]
    assert (recall, base_rate) == pytest.approx(((3 + 0.25) / (4 + 0.5), (1 + 0.5) / (3 + 1)))
