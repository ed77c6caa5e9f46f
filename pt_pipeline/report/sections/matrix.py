"""All riders' journeys, by the district where they begin and between the busiest districts."""

from string import ascii_uppercase

from duckdb import DuckDBPyConnection

from pt_pipeline.database import literal
from pt_pipeline.report.blocks import Block, Cell, Listing, Map, bar
from pt_pipeline.report.groups import count_groups, few_riders, safe_to_rank
from pt_pipeline.report.style import Row, place_name
from pt_pipeline.report.zone_figures import DAY_NAMES, journeys_between_zones, origin_zones, usual_day_type
from pt_pipeline.report.zone_map import BLUES, draw_zones
from pt_pipeline.settings.operations import PrivacySettings

LISTED = 12
ELSEWHERE = "Elsewhere"


def journeys_by_zone(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Block]:
    if not (zones := origin_zones(db, privacy)):
        return []
    day_type, busiest = usual_day_type(db), dict(zip(ascii_uppercase, zones[:LISTED], strict=False))
    when = f"on the average {DAY_NAMES[day_type]}"
    blocks: list[Block] = []
    if drawing := draw_zones(db, zones, "trips", "trips", "journeys", BLUES):
        blocks.append(Map("Where journeys begin", f"All riders' journeys {when}.", drawing))
    origins = [
        {
            "District": place_name(zone["zone_name"]),
            "Journeys": bar(zone["trips"], zones[0]["trips"], "is_rounded" in zone),
        }
        for zone in busiest.values()
    ]
    blocks.append(Listing("The busiest districts", f"By the journeys that begin there {when}.", origins))
    if cells := _cells(db, privacy, day_type, busiest):
        most = max((cell["trips"] for (_, to), cell in cells.items() if to != ELSEWHERE), default=0)
        rows = [
            {"From": f"{letter}\u2002{place_name(zone['zone_name'])}"}
            | {to: _shaded(cells.get((letter, to)), most * (to != ELSEWHERE)) for to in [*busiest, ELSEWHERE]}
            for letter, zone in busiest.items()
        ]
        caption = (
            f"From a row's district to a column's, {when}. Journeys with an unknown end are shared out like "
            "known ones. A dash is none, or too few riders to show."
        )
        numbers = dict.fromkeys([*busiest, ELSEWHERE], "")
        blocks.append(Listing("Journeys between the busiest districts", caption, rows, numbers, is_wide=True))
    return blocks


def _cells(
    db: DuckDBPyConnection, privacy: PrivacySettings, day_type: str, zones: dict[str, Row]
) -> dict[tuple[str, str], Row]:
    """By the letters of their zones. A row's total is shown too, so each row is a whole."""
    cases = " ".join(f"when {literal(zone['zone'])} then '{letter}'" for letter, zone in zones.items())
    db.execute(f"create or replace temp macro letter_of(zone) as case zone {cases} else '{ELSEWHERE}' end")
    journeys = f"""
        select letter_of(origin) as start, letter_of(destination) as finish, rider_id
        from ({journeys_between_zones(db, day_type)}) where start <> '{ELSEWHERE}'
    """
    riders = {(one["start"], one["finish"]): one["few_riders"] for one in count_groups(db, journeys, privacy)}
    trips = db.sql(f"""
        select letter_of(origin_zone) as start, letter_of(destination_zone) as finish,
            sum(trips::decimal(24, 9))::double
        from od_matrix where day_type = '{day_type}' group by all order by all
    """).fetchall()
    cells = [
        {"pair": (start, finish), "trips": count, "few_riders": riders.get((start, finish), [])}
        for start, finish, count in trips
    ]
    rows = ([cell for cell in cells if cell["pair"][0] == letter] for letter in zones)
    return {
        cell["pair"]: cell
        for row in rows
        for cell in safe_to_rank(row, few_riders(privacy), "trips", privacy)
    }


def _shaded(cell: Row | None, most: float) -> Cell | None:
    if not cell:
        return None
    trips = round(cell["trips"])
    return Cell(
        "≈" * ("is_rounded" in cell) + (f"{trips:,}" if trips else "<1"),
        shade=(trips / most) ** 0.7 if most else None,
    )
