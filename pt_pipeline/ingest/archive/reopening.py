"""Opening a month again whose rows `privacy.keep_months` has removed, from files that are landed."""

from datetime import date

from pt_pipeline.database import connect
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.editing import editing
from pt_pipeline.ingest.archive.removals import EXPIRED, changing_removals
from pt_pipeline.periods import month_of
from pt_pipeline.store.partitions import Store


def reopen_month(store: Store, month: date) -> int:
    """Have the month's files read again, and give their number. Its kept results are given up."""
    with connect() as db, editing(db, store) as archive:
        closed = next(
            (one for one in archive.removals.months if one.month == month and one.has_expired), None
        )
        if closed is None:
            raise UsageError(
                f"privacy.keep_months has not closed {month:%Y-%m}, so there is nothing to reopen."
            )
        emptied = [one for one in archive.readable() if EXPIRED in one.contents.set_aside]
        days = {one.number: {day for day in one.expired_days if month_of(day) == month} for one in emptied}
        due = [one for one in emptied if one.is_landed and (days[one.number] or one.source == "survey")]
        lacking = set().union(*days.values()).difference(*(days[one.number] for one in due))
        needs = [f"the fares of {len(lacking)} of its days, such as {min(lacking)}"] if lacking else []
        if closed.questionnaires and not any(one.source == "survey" for one in due):
            needs.append("its survey")
        if needs:
            raise UsageError(
                f"{month:%Y-%m} cannot be built again, because no landed file has {' or '.join(needs)}. "
                "Land those files, and try again. Nothing was changed."
            )
        for one in due:
            archive.save(one.but(parser_version=""))
        with changing_removals(store) as removals:
            removals.months.remove(closed)
    return len(due)
