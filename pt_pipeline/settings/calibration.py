"""How GPS corrects and restores stops and times."""

from pydantic import Field

from pt_pipeline.settings.base import Section


class CalibrationSettings(Section):
    """Stop visits, reader clocks and restored stops."""

    stop_radius_m: float = Field(default=30, ge=10, le=150)
    """A vehicle this near a stop is at it."""
    max_interpolation_seconds: float = Field(default=180, ge=30, le=900)
    """A stop passed longer than this from any fix has no visit."""
    max_clock_error_minutes: float = Field(default=10, ge=0, le=30)
    """The largest reader clock error that is looked for; 0 takes every clock to be right."""
    min_clock_confidence: float = Field(default=0.9, gt=0.5, lt=1)
    """A clock is corrected only if its error is at least this likely."""
    overrule_distance_m: float = Field(default=300, ge=100)
    """GPS overrules a recorded stop only if the vehicle stood at another at least this far from it."""
    tap_radius_m: float = Field(default=200, ge=10, le=1000)
    """A tap that has coordinates but no stop takes the nearest stop within this distance."""
    max_walk_m: float = Field(default=750, ge=0, le=3000)
    """The longest walk between an inferred stop and the rider's next or previous stop; 0 infers none."""
    max_ride_minutes: float = Field(default=150, ge=10, le=720)
    """The longest time on board for which a stop or time is restored."""
    audit_rides: int = Field(default=20_000, ge=0, le=1_000_000)
    """About how many of a day's rides the audit hides and restores; 0 turns it off."""
