"""Any history of landing, growing, overwriting, renaming, clearing and forgetting, against a plain model."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.assets import raw
from pt_pipeline.store.partitions import Store
from pt_pipeline_tests.ingest.agency import RIDES, Agency, ride

CARDS = range(1, 6)
# Each card has one ride, so a second record of it is either a correction or a repeat.
RIDES_BY_CARD = st.dictionaries(st.sampled_from(CARDS), st.sampled_from("ABC"), min_size=1, max_size=3)
WHICH = st.integers(0, 9)


@dataclass(eq=False)
class Sent:
    """A file, as the rows that each of its arrivals added."""

    title: str
    arrivals: list[tuple[int, dict[int, str]]] = field(default_factory=list)
    overwrites: "Sent | None" = None

    @property
    def stops(self):
        return {card: stop for _, rows in self.arrivals for card, stop in rows.items()}

    @property
    def text(self):
        return f"{self.title}\n{RIDES}" + "".join(
            ride(card, f"{at} 08:0{card}:01") for card, at in self.stops.items()
        )


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.agency = Agency(tempfile.mkdtemp())
        self.clock = count(1)
        self.kept, self.landed, self.last_named = [], {}, {}

    def teardown(self):
        shutil.rmtree(self.agency.root)

    def pick(self, which):
        name = sorted(self.landed)[which % len(self.landed)]
        return name, self.agency.root / "landing/afc" / name

    def send(self, name, rows):
        now = next(self.clock)
        sent = Sent(f"Export {now}", [(now, rows)], self.last_named.get(name))
        self.kept.append(sent)
        self.landed[name] = self.last_named[name] = sent
        self.agency.land(f"afc/{name}", sent.text)

    @initialize(rows=RIDES_BY_CARD)
    def begin(self, rows):
        self.land(rows)

    @rule(rows=RIDES_BY_CARD)
    def land(self, rows):
        self.send(f"{next(self.clock)}.csv", rows)

    @precondition(lambda self: self.kept)
    @rule(which=WHICH, stop=st.sampled_from("ABC"))
    def correct(self, which, stop):
        self.land({min(self.kept[which % len(self.kept)].stops): stop})

    @precondition(lambda self: self.landed)
    @rule(which=WHICH, rows=RIDES_BY_CARD)
    def overwrite(self, which, rows):
        self.send(self.pick(which)[0], rows)

    @precondition(lambda self: self.landed)
    @rule(which=WHICH, stop=st.sampled_from("ABC"), is_renamed=st.booleans())
    def grow(self, which, stop, is_renamed):
        name, path = self.pick(which)
        sent = self.landed[name]
        if card := min(set(CARDS) - set(sent.stops), default=None):
            sent.arrivals.append((next(self.clock), {card: stop}))
            path.write_text(sent.text)
            if is_renamed:
                self.rename(which)

    @precondition(lambda self: self.landed)
    @rule(which=WHICH)
    def rename(self, which):
        name, path = self.pick(which)
        new = f"moved_{next(self.clock)}.csv"
        path.rename(path.with_name(new))
        self.landed[new] = self.last_named[new] = self.landed.pop(name)

    @precondition(lambda self: self.landed)
    @rule(which=WHICH)
    def touch(self, which):
        os.utime(self.pick(which)[1])

    @precondition(lambda self: self.landed)
    @rule(which=WHICH)
    def clear(self, which):
        name, path = self.pick(which)
        path.unlink()
        del self.landed[name]

    @precondition(lambda self: self.landed)
    @rule(which=WHICH)
    def forget(self, which):
        name, path = self.pick(which)
        self.agency.forget(path)
        sent = self.landed[name]
        sent.arrivals.pop()
        self.kept = [one for one in self.kept if one.arrivals]
        self.clear(which)

    @rule()
    def lose_the_catalogue(self):
        (Store(self.agency.root).archive / "catalogue.json").unlink()

    def expected_stops(self):
        """The last word on a card stands, where to say again what was said, and not changed, is no word."""
        stops, said = {}, set()
        records = [
            (at, *row, sent) for sent in self.kept for at, rows in sent.arrivals for row in rows.items()
        ]
        for _, card, stop, sent in sorted(records, key=lambda record: record[0]):
            is_change = sent.overwrites is not None and sent.overwrites.stops.get(card, stop) != stop
            if is_change or (card, stop) not in said:
                stops[card] = stop
            said.add((card, stop))
        return stops

    @invariant()
    def the_rides_are_the_models_and_every_row_is_counted(self):
        self.agency.build(raw.raw_afc, raw.row_ledger)
        stops = self.agency.rows("select minute(board_time), board_stop from raw_afc")
        assert sorted(stops) == sorted(self.expected_stops().items())
        assert sum(self.agency.ledger().values()) == sum(len(sent.stops) for sent in self.kept)
        assert find_damage(Store(self.agency.root), thorough=True) == []


TestHistories = Histories.TestCase
TestHistories.settings = settings(max_examples=int(os.environ.get("HISTORIES", "8")), stateful_step_count=12)
