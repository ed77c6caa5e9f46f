"""What is assumed of a direct bus."""

from pydantic import Field

from pt_pipeline.settings.base import Section


class DirectServiceSettings(Section):
    """The bus that `direct_service_candidates` compares today's commutes with."""

    speed_kmh: float = Field(25, gt=0, le=150)
    """Its average speed."""
    detour: float = Field(1.3, ge=1, le=5)
    """Its distance by road, as a multiple of the straight line."""
    max_walk_m: float = Field(1000, ge=0, le=5000)
    """How far its stops may be from a rider's present ones, in a straight line."""
    walk_speed_kmh: float = Field(4.5, gt=0, le=30)
    """The speed of that walk, which is taken off the saving."""
    window_minutes: int = Field(60, ge=15, le=240)
    """Its riders usually leave within one window of this length."""
    min_commuters: int = Field(10, ge=1)
    """The fewest commuters who must gain for a corridor to be listed."""
    far_round: float = Field(1.5, ge=1)
    """A commute with no transfer counts if it is this many times as long as the straight line."""
    present_speed_kmh: float = Field(18, gt=0, le=150)
    """The speed of today's rides, for commuters whose duration is unknown."""
    transfer_minutes: float = Field(8, ge=0, le=120)
    """What each transfer adds for those commuters."""
