import itertools
from xml.etree import ElementTree

import pytest

from pt_pipeline.errors import UsageError
from pt_pipeline.report.rider import draw_rider
from pt_pipeline.report.rider.places import PLACES_SHOWN, lay_out_places
from pt_pipeline.report.rider.tree import lay_out_tree
from pt_pipeline.settings import Settings
from pt_pipeline_tests.report.month import SCRIPT, load_month, riders
from pt_pipeline_tests.support import MONTH

SETTINGS = Settings(timezone="UTC", start_date=MONTH)


def path(origin, destination, slot, chains, number=1, distance_m=None):
    pair = {"rider_id": 0, "origin_place": origin, "destination_place": destination}
    return pair | {"slot": slot, "path": number, "chains": chains, "distance_m": distance_m}


def places(count):
    return [
        {"rider_id": 0, "place": number, "stop_id": f"S{number}", "probability": 1 / count}
        for number in range(1, count + 1)
    ]


def outline(node):
    return {f"{child.label} x{child.chains}": outline(child) for child in node.children}


@pytest.fixture
def student(db):
    load_month(
        db,
        **riders(student=1),
        graph_places=places(2),
        graph_paths=[path(1, 2, 2, 15, distance_m=8240), path(1, 2, 3, 5), path(2, 1, 7, 20)],
        stops=[
            {"stop_id": "S1", "name": "Old name"},
            {"stop_id": "S1", "name": SCRIPT, "valid_from": MONTH},
            {"stop_id": "S2", "name": "동탄역\x0b"},
        ],
    )


def test_the_picture_has_the_verdict_the_indicators_and_three_layers(db, student, tmp_path):
    verdict, reason = draw_rider(db, 0, MONTH, SETTINGS, tmp_path / "rider.svg")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "rider.svg").getroot().itertext()}
    assert verdict == "Student"
    assert {verdict, reason, "Days travelled (ATD)", "20", SCRIPT, "동탄역"} <= texts
    assert {"1 → 2", "50%", "07:00–09:00", "75%", "Path 1, 8.2 km"} <= texts
    assert "Old name" not in texts


@pytest.mark.parametrize(("name", "start"), [("rider.html", b"<!doctype html>"), ("rider.png", b"\x89PNG")])
def test_the_extension_picks_the_format(db, student, tmp_path, name, start):
    draw_rider(db, 0, MONTH, SETTINGS, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert b"<script" not in (tmp_path / name).read_bytes()


def test_a_rider_without_places_still_gets_a_picture(db, tmp_path):
    load_month(db, **riders(senior=1))
    draw_rider(db, 0, MONTH, SETTINGS, tmp_path / "rider.svg")
    assert "no places" in (tmp_path / "rider.svg").read_text(encoding="utf-8")


def test_a_card_that_is_not_in_the_month_is_refused(db, student, tmp_path):
    with pytest.raises(UsageError, match="no results for May 2019"):
        draw_rider(db, 1, MONTH, SETTINGS, tmp_path / "rider.svg")
    assert not any(tmp_path.iterdir())


def test_the_busiest_branch_comes_first_and_rare_ones_are_pooled():
    paths = [*(path(1, 2, slot, chains=slot) for slot in (1, 2, 3, 4, 9)), path(2, None, 1, 30, number=None)]
    assert outline(lay_out_tree(paths, SETTINGS.graph)) == {
        "2 → ? x30": {"Before 07:00 x30": {"Unknown path x30": {}}},
        "1 → 2 x19": {
            "From 21:00 x9": {"Path 1 x9": {}},
            "11:00–13:00 x4": {"Path 1 x4": {}},
            "09:00–11:00 x3": {"Path 1 x3": {}},
            "2 other slots x3": {},
        },
    }


def test_hundreds_of_pairs_fit_a_page_and_lose_no_journey():
    paths = [path(*pair, slot, 1) for pair in itertools.permutations(range(1, 21), 2) for slot in (2, 7)]
    tree = lay_out_tree(paths, SETTINGS.graph)
    assert tree.lines < 40
    assert tree.chains == len(paths)


@pytest.mark.parametrize("count", [1, 2, 5, 20, 60])
def test_places_never_touch(count):
    network = lay_out_places(places(count), [path(1, other, 2, 1) for other in range(1, count + 1)])
    assert len(network.discs) + network.places_left_out == count
    assert len(network.arrows) == min(count, PLACES_SHOWN) - 1
    for one, other in itertools.combinations(network.discs, 2):
        assert abs(one.centre - other.centre) > one.radius + other.radius
