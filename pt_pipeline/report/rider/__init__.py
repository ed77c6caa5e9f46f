"""One rider's travel graph, indicators and verdict as a picture: the paper's figure 5."""

import textwrap
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.errors import UsageError
from pt_pipeline.model.reasons import main_reasons
from pt_pipeline.report import style
from pt_pipeline.report.output import draft_of, format_of
from pt_pipeline.report.rider.places import lay_out_places
from pt_pipeline.report.rider.tree import lay_out_tree
from pt_pipeline.settings import Settings

FORMATS = (".html", ".svg", ".png")
LINE_LENGTH = 140
VERDICTS = {
    "commuter": "Commuter",
    "non_commuter": "Not a commuter",
    "undetermined": "Undetermined",
    "student": "Student",
    "senior": "Senior",
    "staff": "Staff",
    "other": "Other card",
}


def draw_rider(
    db: DuckDBPyConnection, rider_id: int, month: date, settings: Settings, out: Path
) -> list[str]:
    """Write the picture in the format that `out`'s extension names. Return the verdict, then its reasons."""
    extension = format_of(out, FORMATS)
    own = f"where rider_id = {rider_id:d}"
    found = db.sql(
        f"from (from indicators {own}) join (from rider_segments {own}) using (rider_id)"
    ).to_dicts()
    if not found:
        raise UsageError(
            f"That card has no results for {month:%B %Y}. Check the month and the number, leading zeros "
            "included, and that `pt-pipeline run` has built the month."
        )
    rider = found[0]
    verdict, reasons = VERDICTS[rider["segment"]], main_reasons(db, rider_id, settings.segments)
    places = db.sql(f"""
        select place, stop_id, coalesce(name, stop_id) as name, probability
        from (from graph_places {own}) left join stops using (stop_id)
        qualify row_number() over (partition by place order by valid_from desc) = 1
        order by place
    """).to_dicts()
    paths = db.sql(f"from graph_paths {own} order by all").to_dicts()

    picture = style.TEMPLATES.get_template("rider.html" if extension == ".html" else "rider.svg").render(
        style=style,
        month=f"{month:%B %Y}",
        simulated=settings.simulated,
        rider=rider,
        verdict=verdict,
        reasons=[line for reason in reasons for line in textwrap.wrap(reason, LINE_LENGTH)],
        network=lay_out_places(places, paths),
        tree=lay_out_tree(paths, settings.graph),
    )
    with draft_of(out) as draft:
        draft.write_bytes(_encode(style.printable(picture), extension))
    return [verdict, *reasons]


def _encode(picture: str, extension: str) -> bytes:
    if extension != ".png":
        return picture.encode()
    import vl_convert

    return vl_convert.svg_to_png(picture, scale=1.5)
