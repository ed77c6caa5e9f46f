"""Clustering against SciPy, and the paper's indicators against a plain reading of their definitions."""

import math
import random
from collections import Counter, defaultdict
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from scipy.stats import entropy

from pt_pipeline import rider_batches
from pt_pipeline.graph.linkage import cluster
from pt_pipeline.tables.graph import PAPER_FEATURES
from pt_pipeline_tests.chains.town import stop
from pt_pipeline_tests.graph.diaries import MAY, WEEKDAYS, chain

# Random reals rather than Hypothesis's round numbers, because SciPy breaks ties in its own way.
seeds = st.integers(0, 2**32)


def scipy_labels(points, cut):
    return fcluster(linkage(points, "complete"), cut, "distance") if len(points) > 1 else [1] * len(points)


def partition(labels):
    return {frozenset(np.flatnonzero(np.equal(labels, label))) for label in labels}


@settings(max_examples=100)
@given(seeds, st.lists(st.integers(1, 40), min_size=1, max_size=4), st.sampled_from([0, 0.3, 1, 2, 9]))
def test_clusters_equal_scipys(seed, sizes, cut):
    sets = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).uniform(0, 4, (len(sets), 2))
    expected = [100 * n + label for n in range(len(sizes)) for label in scipy_labels(points[sets == n], cut)]
    assert partition(cluster(sets, points, cut).of_row) == partition(expected)


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=30))
def test_on_a_grid_full_of_ties_clusters_fit_the_cut_and_no_two_could_merge(grid):
    points = np.array(grid, float).reshape(-1, 2)
    clusters = [list(rows) for rows in partition(cluster(np.zeros(len(grid), int), points, 2).of_row)]
    for a in clusters:
        for b in clusters:
            assert (pdist(points[a + b]).max() <= 2) == (a is b)


def random_month(seed):
    """Stop positions, and three riders' chains in order."""
    rng = random.Random(seed)
    positions = {f"S{n}": (rng.uniform(0, 2500), rng.uniform(0, 2500)) for n in range(8)}
    names = [*positions, "off-the-map", "?"]
    chains = [
        chain(
            day,
            f"{rng.choice(own)} {minute // 60}:{minute % 60}",
            rng.choice(own),
            rider_id=rider_id,
            distance_m=rng.choice([None, 3000, 3000, 3010, 3330, 3600]),
            is_travel=rng.random() > 0.05,
        )
        for rider_id in (0, 7, 2**63 - 1)
        for own in [rng.sample(names, rng.randint(1, 7))]
        for day in sorted(rng.sample(MAY, rng.randint(1, 12)))
        for minute in sorted(rng.sample(range(3 * 60, 27 * 60), rng.randint(1, 4)))
    ]
    return positions, chains, rng.sample(MAY, rng.randint(8, 31))


def plain_places(chains, positions):
    used = {row[end] for row in chains for end in ("origin_stop", "destination_stop")} - {None}
    mapped = sorted(used & set(positions))
    labels = scipy_labels([positions[name] for name in mapped], 1000)
    return {name: name for name in used} | dict(zip(mapped, labels, strict=True))


def plain_trips(chains, place):
    """(day, origin, destination, chain), with stand-ins for unknown ends."""
    for day, rows in groupby(chains, key=lambda row: row["service_date"].day):
        ends = [(place.get(row["origin_stop"]), place.get(row["destination_stop"]), row) for row in rows]
        for n, (origin, destination, row) in enumerate(ends):
            came_from, goes_to = ends[n - 1][1], ends[(n + 1) % len(ends)][0]
            yield (
                day,
                origin or (came_from if came_from != destination else None),
                destination or (goes_to if goes_to != origin else None),
                row,
            )


def plain_slot(row):
    hour = row["depart_time"].hour + 24 * (row["depart_time"].date() - row["service_date"]).days
    return min(max((hour - 5) // 2 + 1, 1), 9)


def plain_tpf(whole):
    distances = defaultdict(list)
    for _, origin, destination, row in whole:
        distances[origin, destination].append(row["distance_m"])
    repeated = [(len(pair), list(filter(None, pair))) for pair in distances.values() if len(pair) > 1]
    judged = [max(known) <= 1.15 * min(known) for n, known in repeated if len(known) > 1 for _ in range(n)]
    return np.mean(judged) if judged else None if repeated else 0


def plain_indicators(chains, positions, complete):
    def weight(day):
        like = [other for other in MAY if (other in WEEKDAYS) == (day in WEEKDAYS)]
        return len(like) / len(set(like) & set(complete))

    chains = [row for row in chains if row["is_travel"] and row["service_date"].day in complete]
    place = plain_places(chains, positions)
    trips = list(plain_trips(chains, place))
    whole = [trip for trip in trips if trip[1] and trip[2]]
    returns = [any(b[:3] == (a[0], a[2], a[1]) for b in whole if b is not a) for a in whole]
    visits = Counter(end for end, _ in {(end, day) for day, *ends, _ in trips for end in ends if end})
    slots = Counter(map(plain_slot, chains))
    return {
        "atd": math.fsum(map(weight, {day for day, *_ in trips})),
        "ant": math.fsum(weight(day) for day, *_ in trips),
        "odcn": len(set(place.values())),
        "rc": np.mean(returns) if returns else None,
        "dtc": max(sorted(slots), key=slots.get, default=None),
        "tpf": plain_tpf(whole),
        "tse": entropy(list(visits.values()), base=2) if visits else None,
    }


@given(seed=seeds)
def test_indicators_equal_a_plain_oracles_in_any_row_order(build, seed):
    positions, chains, complete = random_month(seed)
    stops = [stop(name, *position) for name, position in positions.items()]
    graph = build(random.Random(seed).sample(chains, len(chains)), complete, stops)

    riders = groupby(chains, key=lambda row: row["rider_id"])
    for found, (rider_id, own) in zip(graph.indicators, riders, strict=True):
        expected = plain_indicators(list(own), positions, complete)
        assert {name: found[name] for name in PAPER_FEATURES} == pytest.approx(expected)
        for layer in (graph.departures, graph.paths):
            assert sum(node["chains"] for node in layer if node["rider_id"] == rider_id) == found["chains"]


@settings(max_examples=8)
@given(seed=seeds)
def test_batches_do_not_matter(build, seed):
    positions, chains, complete = random_month(seed)
    stops = [stop(name, *position) for name, position in positions.items()]
    whole = build(chains, complete, stops)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rider_batches, "BATCH_ROWS", 2)
        assert build(chains[::-1], complete, stops[::-1]) == whole
