"""Opening a month again whose rows `privacy.keep_months` has removed, from files that are landed."""

from datetime import date

from pt_pipeline.database import connect
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.editing import editing
from pt_pipeline.ingest.archive.removals import EXPIRED, changing_removals
from pt_pipeline.periods import month_after, month_of
from pt_pipeline.store.partitions import Store


def reopen_month(store: Store, month: date) -> int:
    """Have the month's files read again, and give their number. Its kept results are given up."""
    with connect() as db, editing(db, store) as archive:
        if month not in archive.removals.expired_months:
            raise UsageError(f"privacy.keep_months has not closed {month:%Y-%m}, so it cannot be reopened.")
        [closed] = (one for one in archive.removals.months if one.month == month)
        emptied = [one for one in archive.readable() if EXPIRED in one.contents.set_aside]
        fares = [one for one in emptied if month in map(month_of, one.expired_days)]
        surveys = [one for one in emptied if one.source == "survey"]
        has_survey = not closed.questionnaires or any(one.is_landed for one in surveys)
        if gone := [one for one in fares + ([] if has_survey else surveys) if not one.is_landed]:
            raise UsageError(
                f"{month:%Y-%m} cannot be built again without {len(gone):,} of its files, such as "
                f"{gone[0].label} (delivery {gone[0].number}). Land them again, or forget those that a fresh "
                "export replaces. Nothing was changed."
            )
        with_late_exits = [one for one in emptied if month_after(month) in one.contents.days]
        due = [one for one in emptied if one.is_landed and one in fares + surveys + with_late_exits]
        for one in due:
            archive.save(one.but(parser_version=""))
        with changing_removals(store) as removals:
            removals.months.remove(closed)
    return len(due)
