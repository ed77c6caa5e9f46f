from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from pt_pipeline.report.groups import count_large_groups
from pt_pipeline.settings.operations import PrivacySettings

# Multiples of 64 share their last six bits, and so need the exact count.
RIDER_IDS = st.integers(0, 5) | st.integers(0, 5).map(lambda n: 64 * n) | st.integers(0, 2**64 - 1)


@given(st.lists(st.tuples(st.sampled_from("abc"), RIDER_IDS), max_size=40), st.integers(2, 6))
def test_a_group_is_shown_exactly_when_it_has_enough_different_riders(db, rides, least):
    db.execute("create or replace table rides (kind varchar, rider_id ubigint)")
    riders = defaultdict(list)
    for kind, rider_id in rides:
        db.execute("insert into rides values (?, ?)", [kind, rider_id])
        riders[kind].append(rider_id)

    shown = count_large_groups(db, "from rides", PrivacySettings(min_group_riders=least))

    assert shown == [
        {"kind": kind, "rows": len(ids)} for kind, ids in sorted(riders.items()) if len(set(ids)) >= least
    ]


def test_one_busy_rider_is_not_a_group(db):
    assert (
        count_large_groups(
            db, "select 'a' as kind, 7::ubigint as rider_id from range(500)", PrivacySettings()
        )
        == []
    )
