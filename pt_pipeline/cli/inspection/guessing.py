"""Choosing a column for each field: its name must hint at the field, and its values must bear that out."""

import re
from collections.abc import Callable

from pt_pipeline.cli.inspection import clues, codes, times
from pt_pipeline.cli.inspection.guess import OPEN, Guess, asked, one_of, taken
from pt_pipeline.cli.inspection.sample import MOST, Column
from pt_pipeline.database import literal
from pt_pipeline.ingest.parse.layouts import type_of
from pt_pipeline.ingest.parse.mapping import Mapping
from pt_pipeline.settings.sources import CODES

ENOUGH_ROWS = 50
"""With fewer, a column whose values never repeat may still hold stops, routes or vehicles."""
_NUMBER = r"[-+]?\d+([.,]\d+)?"
_SIDES = {"board": clues.BOARDING, "alight": clues.ALIGHTING}


class Guesser:
    """`guesses` has the fields that the block and the file's own names leave without a column."""

    def __init__(self, mapping: Mapping, columns: list[Column], fare_stops: Callable[[], set[str]]) -> None:
        self.mapping, self.columns, self._fare_stops = mapping, columns, fare_stops
        self.guesses: dict[str, Guess] = {}
        self.sources = {field: columns[position] for field, position in mapping.positions.items()}
        self._free = [columns[position] for position in mapping.unused if columns[position].values]
        order = ["card_id", "time", "board_time", "alight_time", *clues.NAMES]
        for field in sorted(
            mapping.settable, key=lambda one: order.index(one) if one in order else len(order)
        ):
            if field not in mapping.block.columns and (guess := self._guess(field)):
                self._accept(field, guess)
        self._part_gates_from_vehicles()
        self.unmet = [group[0] for group in mapping.layout.needs if not any(map(self.has, group))]
        self.guesses |= {field: asked("needed: which column has it?") for field in self.unmet}

    def has(self, field: str) -> bool:
        return self.mapping.has(field) or field in self.guesses

    @property
    def cards(self) -> set[str]:
        """What may be card numbers: the card's column, or else every column that is called like one."""
        hinted = (
            [self.sources["card_id"]] if "card_id" in self.sources else self._called("card_id", self.columns)
        )
        return {card for column in hinted for card in column.distinct if card != column.name}

    def _accept(self, field: str, guess: Guess) -> None:
        self.guesses[field] = guess
        self._free = [column for column in self._free if column not in guess.columns]
        if guess.columns:
            self.sources[field] = guess.columns[0]

    def _guess(self, field: str) -> Guess | None:
        own, kind = self.sources.get(field), type_of(field)
        if field in CODES:
            return self._code(field, own)
        if own:
            is_only_half = kind == "time" and (times.is_clock(own) or times.is_date(own))
            return self._time(field, [own, *self._free]) if is_only_half else None
        if kind == "time":
            return self._time(field, self._free)
        if kind == "date":
            return times.guess_date(self._free)
        if field == "stop_id" and self.mapping.layout.name == "stops":
            return self._listed_stop()
        what = (
            field.removeprefix("board_")
            .removeprefix("alight_")
            .replace("stop", "stop_id", field != "stop_id")
        )
        hinted = self._of_side(field, self._called(what, self._free)) if what in clues.NAMES else []
        if kind in ("lat", "lon"):
            return _coordinate(hinted, 90 if kind == "lat" else 180)
        if kind == "amount":
            return one_of([column for column in hinted if column.looks_like(_NUMBER)])
        hinted = [column for column in hinted if self._could_be_id(field, column)]
        if field == "name":
            hinted = [column for column in hinted if column.is_called(clues.STOP)] or hinted
        elif len(numbered := [column for column in hinted if not column.is_called(clues.NAME)]) == 1:
            hinted = numbered
        return _without_line(hinted[0]) if what == "stop_id" and len(hinted) == 1 else one_of(hinted)

    def _called(self, field: str, columns: list[Column]) -> list[Column]:
        has, has_not = clues.NAMES[field]
        return [column for column in columns if column.is_called(has) and not column.is_called(has_not)]

    def _of_side(self, field: str, columns: list[Column]) -> list[Column]:
        """Those that are about the field's end of a ride. A column that names no end is about boarding."""
        side = field.partition("_")[0]
        neither = [column for column in columns if not any(map(column.is_called, _SIDES.values()))]
        if side not in _SIDES:
            return neither or [column for column in columns if not column.is_called(clues.ALIGHTING)]
        named = [column for column in columns if column.is_called(_SIDES[side])]
        return named or (neither if side == "board" else [])

    def _time(self, field: str, columns: list[Column]) -> Guess | None:
        timed = [column for column in columns if times.is_time(column) or times.is_clock(column)]
        days = [column for column in columns if times.is_date(column)]
        days = self._of_side(field, days) or self._of_side("board_time", days)
        guess = times.guess_time(self._of_side(field, timed), days)
        if (
            guess
            and field == "board_time"
            and guess.columns
            and not guess.columns[0].is_called(clues.BOARDING)
        ):
            return guess._replace(note="if riders pay as they leave, call this alight_time")
        return guess

    def _could_be_id(self, field: str, column: Column) -> bool:
        if (
            column.looks_like(r"-?\d+[.,]\d*[1-9]\d*")
            or times.is_time(column)
            or column.looks_like(r"\d+:\d\d.*")
        ):
            return False
        if len(column.values) < ENOUGH_ROWS or not self.mapping.layout.is_daily:
            return True
        if field == "card_id":
            return len(column.distinct) > 5
        return len(column.distinct) < len(column.values)  # or it numbers the rows

    def _code(self, field: str, own: Column | None) -> Guess | None:
        if own:
            guess = codes.guess_codes(field, own, self.cards)
            is_free_text = own.words == "rider category"  # TIDES reads any other category as `other`
            return None if guess.spec == {"column": own.name} or is_free_text else guess
        # One column can give both the mode and the event.
        offered = self._free + [self.sources[one] for one in CODES if one in self.sources]
        speaking = [column for column in offered if codes.speaks_of(field, column)]
        called = [column for column in self._called(field, self._free) if column.codes]
        if field == "event":
            called = [column for column in called if len(column.codes) > 1]
        found = [column for column in speaking if column in called] or speaking or called
        if speaking:  # of two columns that say the same, the shorter map is enough
            found = [min(found, key=lambda column: len(column.codes))]
        if len(found) == 1:
            return codes.guess_codes(field, found[0], self.cards)
        if not found and field == "event":
            is_all_on_board = not any(self._gated_rows()) and (self.has("mode") or self._has_vehicles())
            return None if is_all_on_board else codes.ask_for_event(self._free)
        return one_of(found)

    def _has_vehicles(self) -> bool:
        return any(self.has(field) or self._called(field, self._free) for field in ("vehicle_id", "route_id"))

    def _listed_stop(self) -> Guess | None:
        """A stop list often has several kinds of id, and the right one is that which the fares use."""
        ids = [column for column in self._free if len(column.distinct) > len(column.values) / 2]
        used = self._fare_stops()
        found = {column: len(used & column.distinct) for column in ids}
        best = max(found.values(), default=0)
        if len(matching := [column for column in ids if best and found[column] > best / 2]) == 1:
            return taken(matching[0], "it has the stops that the fare files name")
        hinted = [column for column in ids if column.is_called(clues.NUMBER)]
        guess = one_of(hinted or [one for one in ids if one.is_called(f"{clues.STOP}|{clues.NAME}")])
        if guess and guess.is_open:
            return guess._replace(note=f"{guess.note} It must have the stops that the fare files name.")
        return guess

    def _gated_rows(self) -> list[bool]:
        if not (modes := self.sources.get("mode")):
            return []
        gated = self._gated_codes(modes)
        return [cell in gated for cell in modes.cells]

    def _gated_codes(self, modes: Column) -> list[str]:
        given = self.mapping.spec("mode").values
        return [
            code for code in modes.codes if given.get(code, codes.meaning_of("mode", code)) in codes.GATED
        ]

    def _part_gates_from_vehicles(self) -> None:
        """Where gates and buses share a file, one column may hold both a gate and a vehicle, and another
        both a station and a route."""
        gated, vehicles = self._gated_rows(), self.sources.get("vehicle_id")
        if not (vehicles and any(gated)) or all(gated) or "stop_id" not in self.mapping.layout.fields:
            return
        modes, on_board = self.sources["mode"], [not is_gated for is_gated in gated]
        at_gates = f"{modes.sql} in ({', '.join(map(literal, self._gated_codes(modes)))})"
        if "vehicle_id" in self.guesses and vehicles.among(gated).values:
            self.guesses["vehicle_id"] = Guess({"sql": f"if({at_gates}, null, {vehicles.sql})"}, [vehicles])
        if (
            "stop_id" not in self.guesses
            or self.has("route_id")
            or not (stops := self.sources.get("stop_id"))
        ):
            return
        pairs = zip(vehicles.among(on_board).cells, stops.among(on_board).cells, strict=True)
        taps = [pair for pair in pairs if all(pair)]
        fleet = len({vehicle for vehicle, _ in taps})
        # A vehicle calls at many stops, but keeps to a route.
        if len(taps) >= 2 * fleet > 0 and len(set(taps)) - fleet < (len(taps) - fleet) / 10:
            station = self.guesses["stop_id"].spec.get("sql", stops.sql)
            self.guesses["stop_id"] = Guess({"sql": f"if({at_gates}, {station}, null)"}, [stops])
            note = "each vehicle keeps to one value of it, so on board it is a route"
            self.guesses["route_id"] = Guess({"sql": f"if({at_gates}, null, {stops.sql})"}, [stops], note)


def _coordinate(hinted: list[Column], limit: int) -> Guess | None:
    numeric = [column for column in hinted if column.looks_like(_NUMBER)]

    def is_in_degrees(column: Column) -> bool:
        numbers = [float(one.replace(",", ".")) for one in column.values if re.fullmatch(_NUMBER, one)]
        return sum(abs(number) <= limit for number in numbers) >= MOST * len(numbers)

    if numeric and not any(map(is_in_degrees, numeric)):
        return Guess(
            {"sql": OPEN}, numeric[:1], f"{numeric[0].name} is past {limit}: how is it made degrees?"
        )
    return one_of(list(filter(is_in_degrees, numeric)))


def _without_line(stations: Column) -> Guess:
    """An interchange is one station, whichever line's gate was used."""
    if not stations.looks_like(rf"{clues.LINE_BEFORE_STATION}\D.*"):
        return taken(stations)
    sql = f"regexp_replace({stations.sql}, {literal(clues.LINE_BEFORE_STATION)}, '')"
    return Guess({"sql": sql}, [stations], "without the line that begins each name")
