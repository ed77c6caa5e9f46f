from pt_pipeline.tables.service import COMMUTES, ROUTE_LOADS, ZONE_COMMUTING

CASES = {
    "route_loads.loads_end_at_zero": {ROUTE_LOADS: [{"load": 1}]},
    "route_loads.boardings_equal_alightings": {ROUTE_LOADS: [{"boardings": 2, "alightings": 1}]},
    "route_loads.boardings_add_up": {ROUTE_LOADS: [{"boardings": 1, "continuing_boardings": 0}]},
    "commutes.every_commuter_described": {COMMUTES: [{"rider_id": 1}]},
    "zone_commuting.zones_add_up": {ZONE_COMMUTING: [{"commuters": 1}]},
}
