"""Tables of places and of flows as GeoJSON."""

from pathlib import Path

from duckdb import DuckDBPyConnection

ROWS_AT_A_TIME = 10_000
MACROS = """
create or replace temp macro geojson_point(place) as
    if(list_count(place) = 2, to_json({type: 'Point', coordinates: place}), null);
create or replace temp macro geojson_line(start, finish) as
    if(list_count(start || finish) = 4, to_json({type: 'LineString', coordinates: [start, finish]}), null);
"""


def _position_of(place: str, key: str, column: str) -> str:
    return (
        f"(select any_value([{place}_lon, {place}_lat]) from stop_zones "
        f"where month = exported.month and {key} = exported.{column})"
    )


def _line(*ends: str) -> str:
    return f"geojson_line({', '.join(ends)})"


_ENDS = ("origin", "destination")
GEOMETRIES = {
    "od_matrix": _line(*(_position_of("zone", "zone", f"{end}_zone") for end in _ENDS)),
    "stop_od_matrix": _line(*(_position_of("stop", "stop_id", f"{end}_stop") for end in _ENDS)),
    "commuter_flows": _line("[home_lon, home_lat]", "[work_lon, work_lat]"),
    "direct_service_candidates": _line("[origin_lon, origin_lat]", "[destination_lon, destination_lat]"),
    "stops": "geojson_point([lon, lat])",
    "stop_zones": "geojson_point([stop_lon, stop_lat])",
    "transfer_points": "geojson_point([lon, lat])",
    "zones": "geometry::json",
    "zone_commuting": "coalesce((select geometry::json from zones where zone = exported.zone), "
    f"geojson_point({_position_of('zone', 'zone', 'zone')}))",
}
"""SQL for a row's geometry, by table. A row with no position is kept without one, so totals still add up."""


def write_geojson(db: DuckDBPyConnection, table: str, path: Path) -> int:
    db.execute(MACROS)
    features = db.execute(f"""
        with placed as (select *, {GEOMETRIES[table]} as shape from {table} as exported)
        select to_json({{
            type: 'Feature',
            geometry: shape,
            properties: struct_pack(*columns(lambda name: name not in ('shape', 'geometry')))
        }})
        from (from placed order by all)
    """)
    written = 0
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [\n')
        while rows := features.fetchmany(ROWS_AT_A_TIME):
            file.write((",\n" if written else "") + ",\n".join(feature for (feature,) in rows))
            written += len(rows)
        file.write("\n]}\n")
    return written
