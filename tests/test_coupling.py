import pytest
from conftest import column, write

from bootie.labels import Coupling

pytestmark = pytest.mark.usefixtures("sample")


def held(label):
    sql = "select term from terms where label = ? and status in ('seed', 'promoted', 'accepted')"
    return set(column(sql, label))


def test_exclusion_passes_down_and_overlap_passes_both_ways():
    coupling = Coupling(
        {
            "places": {"contains": ["cities", "rivers"]},
            "cities": {"contains": ["capitals"], "overlaps": ["clubs"]},
        }
    )

    assert coupling.above("capitals") == ["cities", "places"]
    assert not coupling.excludes("capitals", "places")
    assert coupling.excludes("capitals", "rivers")
    assert coupling.excludes("capitals", "people")
    assert not coupling.excludes("clubs", "capitals")
    assert not coupling.excludes("places", "clubs")
    assert coupling.excludes("rivers", "clubs")


@pytest.mark.parametrize("method", ["agreement", "basilisk"])
def test_children_stay_inside_their_parent_and_rivals_apart(bootie, method):
    write("seeds/labels.toml", '[parties]\ncontains = ["people", "companies"]')
    bootie("init", "--force", "--seeds", "seeds")

    for _ in range(4):
        bootie("iterate", "--method", method)
        assert held("people") | held("companies") <= held("parties")
        assert not held("people") & held("companies")
        assert not held("parties") & held("places")
    assert len(held("people")) > 25


def test_decisions_keep_children_inside_their_parent(bootie):
    write("seeds/labels.toml", '[parties]\ncontains = ["people", "companies"]')
    bootie("add", "--seeds", "seeds")
    assert "Idris Maalouk" in held("parties")

    bootie("accept", "Philippa Stoat", "--label", "people")
    assert "Philippa Stoat" in held("parties")

    bootie("reject", "Philippa Stoat", "--label", "parties")
    assert "Philippa Stoat" not in held("people")


def test_overlapping_labels_may_share_seeds_and_finds(bootie):
    write("seeds/bosses.txt", "Idris Maalouk\nZofia Krantzel\nchief executive [X]")
    assert "is both" in bootie("add", "--seeds", "bosses.txt", status=1).stderr

    write("seeds/labels.toml", '[bosses]\noverlaps = ["people"]')
    bootie("add", "--seeds", "bosses.txt")
    bootie("iterate", "-n", 2)

    assert len(held("bosses") & held("people")) > 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[people", "not valid TOML"),
        ('[people]\nincludes = ["places"]', 'may only have "contains" and "overlaps"'),
        ('[people]\noverlaps = ["plaices"]', 'no seeds for "plaices"'),
        ('[people]\ncontains = ["places"]\n[places]\ncontains = ["people"]', "contains itself"),
    ],
)
def test_a_faulty_labels_file_is_named(bootie, content, message):
    write("seeds/labels.toml", content)

    error = bootie("add", "--seeds", "places.txt", status=1).stderr

    assert "labels.toml" in error
    assert message in error


def test_labels_cannot_be_related_anew_under_finished_iterations(bootie):
    bootie("iterate", "--method", "basilisk")
    write("seeds/labels.toml", '[parties]\ncontains = ["people"]')

    assert "bootie rewind 0" in bootie("add", "--seeds", "seeds/labels.toml", status=1).stderr


def test_seeds_leave_and_are_refused_through_the_hierarchy(bootie):
    write("seeds/labels.toml", '[parties]\ncontains = ["people", "companies"]')
    bootie("add", "--seeds", "seeds")
    bootie("iterate", "--method", "basilisk")
    found = column("select term from terms where label = 'people' and status = 'promoted'")[0]

    bootie("remove", "Idris Maalouk", "--label", "people")
    bootie("add", f"!{found}", "--label", "parties")

    assert not {"Idris Maalouk", found} & (held("people") | held("parties"))
