"""Stopping before any table is built from an archive that lacks rows."""

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.archive.landing import label
from pt_pipeline.store.partitions import Store
from pt_pipeline.store.views import select_partitions
from pt_pipeline.tables.raw import DELIVERIES

LOSSES_SHOWN = 5


def require_known(archive: Archive, store: Store) -> None:
    """The `deliveries` table shows whether the archive has lost some without a trace, as in a bad restore."""
    if store.stamp(DELIVERIES, None) is None:
        return
    known = {*archive.deliveries, *archive.losses}
    known |= {version.number for one in archive.deliveries.values() for version in one.grew_from}
    listed = archive.db.sql(select_partitions(store, DELIVERIES, [None])).filter("layout is not null")
    files = listed.project("delivery, source, file").order("delivery").fetchall()
    if lost := [label(source, name) for number, source, name in files if number not in known]:
        folder, table = (
            path.relative_to(store.root) for path in (store.archive, store.tables / DELIVERIES.name)
        )
        raise DataError(
            f"{folder} lacks {len(lost):,} of the deliveries that the tables were built from, such as "
            f"{lost[0]}. Nothing was changed. Restore it from a backup. To go on without them, "
            f"remove {table}."
        )


def require_whole(archive: Archive, store: Store) -> None:
    if losses := [damage for found in archive.losses.values() for damage in found]:
        shown = [f"{damage.describe(store.root)} {damage.cure}" for damage in losses[:LOSSES_SHOWN]]
        more = " `pt-pipeline verify` lists the rest." if len(losses) > LOSSES_SHOWN else ""
        raise DataError(f"{' '.join(shown)}{more} Until then, no table is changed.")
