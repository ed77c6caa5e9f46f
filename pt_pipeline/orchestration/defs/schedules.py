"""The schedule that closes each month."""

from typing import Any

import dagster as dg

from pt_pipeline.orchestration.defs.site import Site
from pt_pipeline.periods import month_before, month_of
from pt_pipeline.tables.report import REPORT

WHEN = "0 12 2 * *"


def closing_schedule(site: Site, job: Any) -> dg.ScheduleDefinition:
    @dg.schedule(
        name=site.name("close_month"),
        cron_schedule=WHEN,
        job=job,
        execution_timezone=site.project.settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def close_month(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """On the 2nd, builds last month's report and all that it needs, even with the sensor off."""
        month = month_before(month_of(context.scheduled_execution_time.date()))
        settings = site.project.settings
        if not month_of(settings.start_date) <= month <= settings.last_day:
            return dg.SkipReason(f"{month:%B %Y} is outside the project's dates.")
        return dg.RunRequest(partition_key=str(month), asset_selection=[site.key(REPORT)])

    return close_month
