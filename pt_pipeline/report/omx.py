"""A month's matrix in the Open Matrix format, which Emme, Visum and AequilibraE read."""

import re
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.errors import UsageError

PLACES = {"od_matrix": "zone", "stop_od_matrix": "stop"}
MAX_PLACES = 10_000
"""The format stores every pair, even an empty one."""
_NAMED = {
    # A model's zones stay the same from month to month, so even those with no trips are listed.
    "zone": "select zone as id, zone_name as name, zone_lat as lat, zone_lon as lon, "
    "source = 'stop_list' as is_always_listed from months_stops "
    "union select zone, zone_name, lat, lon, true from zones",
    "stop": "select stop_id as id, stop_name as name, stop_lat as lat, stop_lon as lon, "
    "false as is_always_listed from months_stops",
}
_SLICES = """
    select origin, destination, trips, day_type as name from cells
    union all select origin, destination, trips, period from cells
    union all select origin, destination, trips, period || '_' || ifnull(purpose, 'unknown') from cells
    union all select origin, destination, commuter_trips, period || '_commuters' from cells
"""


def number_places(db: DuckDBPyConnection, table: str) -> str:
    """Give the matrix's places the whole numbers that the format needs, and return the query for their key.

    An id that is such a number keeps it. Trips with an unknown end have a place of their own, which is last.
    """
    place, months = PLACES[table], scalar(db, f"select count(distinct month) from {table}")
    if not months:
        raise UsageError(f"{table} has no trips, as no day is complete. `pt-pipeline status` says why.")
    if months > 1:
        raise UsageError("An OMX file holds one month. Choose it with --month.")
    db.execute(f"""
        create or replace temp table omx_key as
        with months_stops as (from stop_zones where month in (select month from {table})),
        used as (select origin_{place} as id from {table} union select destination_{place} from {table}),
        named as (
            select id, any_value(name) as name, any_value(lat) as lat, any_value(lon) as lon
            from ({_NAMED[place]}) where is_always_listed or id in (from used) group by id
            union all
            select id, 'Unknown', null, null from used where id is null
        ),
        own as (
            select *, if(regexp_full_match(id, '[1-9][0-9]{{0,8}}'), id::int, null) as own_number from named
        )
        select
            coalesce(
                own_number,
                ifnull(max(own_number) over (), 0) + row_number() over (partition by own_number order by id)
            ) as number,
            id as {place}, name, lat, lon
        from own
    """)
    if (places := len(db.table("omx_key"))) > MAX_PLACES:
        raise UsageError(
            f"{table} has {places:,} {place}s, and an OMX file of over {MAX_PLACES:,} would be too large. "
            "Export it as .csv or .parquet, or export od_matrix with larger zones."
        )
    return "from omx_key order by number"


def write_omx(db: DuckDBPyConnection, table: str, path: Path) -> int:
    """Write each day type's trips: in all, by period, and within a period by purpose and for commuters."""
    import openmatrix

    place, numbers = (
        PLACES[table],
        db.sql("select number from omx_key order by number").fetchnumpy()["number"],
    )
    db.execute(f"""
        create or replace temp table omx_slices as
        with indexed as (select {place} as id, row_number() over (order by number) - 1 as at from omx_key),
        cells as (
            select day_type, day_type || '_' || period as period, purpose, trips, commuter_trips,
                origin.at as origin, destination.at as destination
            from {table}
            inner join indexed as origin on origin.id is not distinct from origin_{place}
            inner join indexed as destination on destination.id is not distinct from destination_{place}
        )
        select name, origin, destination, sum(trips::decimal(24, 12))::double as trips
        from ({_SLICES}) where trips is not null group by all order by name
    """)
    with openmatrix.open_file(str(path), "w") as file:
        for (name,) in db.sql("select distinct name from omx_slices order by name").fetchall():
            cells = db.execute("from omx_slices where name = ?", [name]).fetchnumpy()
            matrix = np.zeros((len(numbers), len(numbers)))
            matrix[cells["origin"], cells["destination"]] = cells["trips"]
            file[re.sub(r"\W", "_", name)] = matrix
        file.create_mapping(place, numbers.astype(np.int32))
    return len(db.table(table))
