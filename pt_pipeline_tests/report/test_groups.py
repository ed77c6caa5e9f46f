from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pt_pipeline.report.groups import count_groups, few_in, few_riders, percentage, safe_to_rank, safe_to_show
from pt_pipeline.settings.operations import PrivacySettings

PRIVACY = PrivacySettings()
# Multiples of 64 share their last six bits, and so need the exact count.
RIDER_IDS = st.integers(0, 5) | st.integers(0, 5).map(lambda n: 64 * n) | st.integers(0, 2**64 - 1)


@given(st.lists(st.tuples(st.sampled_from("abc"), RIDER_IDS), max_size=40), st.integers(2, 6))
def test_a_group_is_small_exactly_when_it_has_too_few_different_riders(db, rides, least):
    db.execute("create or replace table rides (kind varchar, rider_id ubigint)")
    riders = defaultdict(list)
    for kind, rider_id in rides:
        db.execute("insert into rides values (?, ?)", [kind, rider_id])
        riders[kind].append(rider_id)

    privacy = PrivacySettings(min_group_riders=least)
    groups = count_groups(db, "from rides", privacy)

    assert [(group["kind"], group["rows"], group["few_riders"] is None) for group in groups] == [
        (kind, len(ids), len(set(ids)) >= least) for kind, ids in sorted(riders.items())
    ]
    shown = {group["kind"] for group in safe_to_show(groups, few_riders(privacy), "rows")}
    hidden = {rider_id for kind, rider_id in rides if kind not in shown}
    assert not shown or not 0 < len(hidden) < least


def test_one_busy_rider_is_not_a_group(db):
    groups = count_groups(db, "select 'a' as kind, 7::ubigint as rider_id from range(500)", PRIVACY)
    assert safe_to_show(groups, few_riders(PRIVACY), "rows") == []


@pytest.mark.parametrize(
    ("sizes", "shown", "ranked"),
    [
        pytest.param([52, 23, 0], [52, 23, 0], [52, 23], id="none small"),
        pytest.param([52, 23, 4], [52], [52, 20], id="one could be found by subtraction"),
        pytest.param([52, 23, 4, 6], [52, 23], [52, 23], id="two cover each other"),
        pytest.param([9], [], [], id="all small"),
    ],
)
def test_what_is_hidden_of_a_whole_is_never_a_few_riders(sizes, shown, ranked):
    groups, gives_away = [{"n": size} for size in sizes], few_in(PRIVACY, "n")
    assert [group["n"] for group in safe_to_show(groups, gives_away, "n")] == shown
    assert [group["n"] for group in safe_to_rank(groups, gives_away, "n", PRIVACY)] == ranked


@pytest.mark.parametrize(
    ("part", "whole", "text"),
    [
        (0, 200, "0%"),
        (3, 200, "under 5%"),
        (10, 200, "5%"),
        (197, 200, "over 95%"),
        (3, 15, None),
        (9, 9, None),
    ],
)
def test_a_percentage_does_not_count_a_few_riders(part, whole, text):
    assert percentage(part, whole, PRIVACY) == text
