"""Dagster's daily and monthly partitions for a project's dates."""

from datetime import timedelta

import dagster as dg

from pt_pipeline.periods import month_after, month_of
from pt_pipeline.settings import Settings
from pt_pipeline.tables.schema import Period


def partitions_by_period(settings: Settings) -> dict[Period, dg.PartitionsDefinition | None]:
    """Dagster leaves out a period that has not ended, or that starts before the first date. These do not."""
    start, zone = settings.start_date, settings.timezone
    end = settings.end_date if settings.last_day < settings.today else None
    return {
        "day": dg.DailyPartitionsDefinition(
            start_date=str(start),
            end_date=str(end + timedelta(days=1)) if end else None,
            end_offset=0 if end else 1,
            timezone=zone,
        ),
        "month": dg.MonthlyPartitionsDefinition(
            start_date=str(month_of(start)),
            end_date=str(month_after(month_of(end))) if end else None,
            end_offset=0 if end else 1,
            timezone=zone,
        ),
        "whole": None,
    }
