"""Sharing out the flows that lack an end, like the nearest kind of flow that has both."""

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar

SET_APART = """
    create or replace temp table open_flows as
    select *, row_number() over () as flow from routed_flows where origin is null or destination is null;
    delete from routed_flows where origin is null or destination is null;
"""
KNOWN = "(from routed_flows where not is_shared and origin <> destination and people > 0)"
KNOWN_AT_ANY_TIME = f"""(
    select mode, route_id, direction, way, origin, destination, total(people) as people
    from {KNOWN}
    group by mode, route_id, direction, way, origin, destination
)"""
OFFERED = """(
    select distinct spelled as route_id, direction, way, origin, destination, 1 as people
    from spans inner join spellings using (route_id)
)"""
SAME_DIRECTION = "(open.direction <> model.direction) is not true"
SAME_SERVICE = f"open.mode = model.mode and {SAME_DIRECTION}"
ON_A_VEHICLE_AT_A_STOP = "not is_gated(open.mode) and ifnull(open.origin, open.destination) is not null"
MODELS = [
    (KNOWN, f"{SAME_SERVICE} and open.day_type = model.day_type and open.period = model.period"),
    (KNOWN_AT_ANY_TIME, SAME_SERVICE),
    (OFFERED, f"{ON_A_VEHICLE_AT_A_STOP} and {SAME_DIRECTION}"),
    (OFFERED, ON_A_VEHICLE_AT_A_STOP),
]
"""What a flow is modelled on, best first, and what must be alike beside the route and any known end."""

SHARE = """
    create or replace temp table shared_flows as
    with models as (
        select *, if(known = 'origin', origin, null) as known_origin,
            if(known = 'destination', destination, null) as known_destination
        from {models}, (values ('origin'), ('destination'), ('neither')) as ends (known)
    ),

    matches as (
        select
            flow, open.day_type, open.period, open.mode, open.route_id,
            open.people, open.commuters, open.seen,
            model.direction, model.way, model.origin, model.destination, model.people as weight
        from open_flows as open
        inner join models as model
            on open.route_id is not distinct from model.route_id
            and open.origin is not distinct from known_origin
            and open.destination is not distinct from known_destination
            and {alike}
    ),

    totals as (select flow, total(weight) as whole from matches group by flow)

    select * exclude (weight, whole)
        replace (people * weight / whole as people, commuters * weight / whole as commuters)
    from matches inner join totals using (flow);

    insert into routed_flows by name select * exclude (flow), true as is_shared from shared_flows;
    delete from open_flows where flow in (select flow from shared_flows);
"""


def share_out_unknown_ends(db: DuckDBPyConnection) -> None:
    """Rewrite `routed_flows`. A flow that is like no other keeps its unknown end."""
    db.execute(SET_APART)
    for models, alike in MODELS:
        if scalar(db, "select exists (from open_flows)"):
            db.execute(SHARE.format(models=models, alike=alike))
    db.execute("insert into routed_flows by name select * exclude (flow) from open_flows")
