"""Looking for riders in every file of a project but its landed ones."""

from pt_pipeline import Project
from pt_pipeline.database import connect
from pt_pipeline.ingest.parse.contents import read_rows


def traces(root, cards):
    """The files that have one of these cards or its id: in their names, their bytes or their decoded rows.

    The bytes include Dagster's databases.
    """
    riders = Project(root).rider_ids(cards)
    texts = [*cards, *map(str, riders)]
    forms = [
        *map(str.encode, texts),
        *(rider.to_bytes(8, end) for rider in riders for end in ("little", "big")),
    ]
    found = []
    with connect(threads=1) as db:
        for path in sorted(root.rglob("*")):
            if path.is_file() and not path.is_relative_to(root / "landing"):
                content = path.name.encode() + path.read_bytes() + _decoded(db, path)
                found += [path.relative_to(root).as_posix()] * any(form in content for form in forms)
    return found


def _decoded(db, path):
    if path.suffix != ".parquet":
        return b""
    rows = read_rows([path])
    return repr(db.sql(f"select stored::varchar from ({rows}) as stored").fetchall()).encode()


def card(rider):
    """The number that `land_rides` gives."""
    return f"9000{rider:08}"
