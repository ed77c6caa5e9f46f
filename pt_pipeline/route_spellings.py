"""Whether a source calls routes by their ids or by their names."""

from duckdb import DuckDBPyConnection

MACROS = """
-- One route's id is often another's short name, so each source is read the way that matches more of its
-- routes. `matches` names a table of what a `source` has `spelled` and each `spelling` that fits. The first
-- wins a tie.
create or replace temp macro best_spellings(matches) as table
from (
    select *, count(distinct spelled) over (partition by source, spelling) as matched
    from query_table(matches)
)
qualify rank() over (partition by source, spelled order by matched desc, spelling) = 1;

-- The two spellings of each route in the table that `routes` names.
create or replace temp macro route_names(routes) as table
select distinct 'id' as spelling, route_id as spelled, route_id from query_table(routes)
union all
select distinct 'name', route_name, route_id from query_table(routes);
"""


def define_spellings(db: DuckDBPyConnection) -> None:
    """Make the macros `route_names` and `best_spellings`."""
    db.execute(MACROS)
