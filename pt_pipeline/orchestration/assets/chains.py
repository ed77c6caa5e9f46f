"""Journeys, their transfers, and the days on which they can be counted."""

from datetime import date
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from pt_pipeline.orchestration.plan.step import Rows, previous_month, step
from pt_pipeline.settings.chains import CalendarSettings, ChainSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import (
    DAY_VOLUMES,
    SERVICE_DAYS,
    TRANSFER_GAPS,
    TRANSFER_THRESHOLDS,
    TRAVEL_CHAINS,
)
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline.tables.raw import STOPS

if TYPE_CHECKING:
    from pandas import DataFrame


@step(TRAVEL_CHAINS, TRANSFER_GAPS, DAY_VOLUMES, reads=[CALIBRATED_STAGES, STOPS])
def travel_chains(
    db: DuckDBPyConnection, day: date, timezone: str, chains: ChainSettings
) -> tuple[Rows, ...]:
    """Journeys: a rider's consecutive rides, joined across transfers."""
    from pt_pipeline.chains.linking import link_stages
    from pt_pipeline.chains.volumes import count_rides

    return *link_stages(db, day, chains, timezone), count_rides(db, day)


@step(TRANSFER_THRESHOLDS, reads=[TRANSFER_GAPS])
def transfer_thresholds(db: DuckDBPyConnection, chains: ChainSettings) -> "DataFrame":
    """The month's gaps between rides, beside the thresholds in use. Percentiles are shown, never applied."""
    from pt_pipeline.chains.thresholds import describe_gaps

    return describe_gaps(db, chains)


@step(SERVICE_DAYS, reads=[TRAVEL_CHAINS, DAY_VOLUMES, previous_month(DAY_VOLUMES), FAILED_DAYS])
def service_days(
    db: DuckDBPyConnection, month: date, country: str | None, calendar: CalendarSettings
) -> "DataFrame":
    """Which days are working days, and which were delivered in full. Only those count towards indicators."""
    from pt_pipeline.chains.service_days import judge_days

    return judge_days(db, month, country, calendar)
