"""How riders are classified and counted."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from pt_pipeline.settings.base import Section
from pt_pipeline.settings.model_file import PortableModel, read_model_file


class ModelSettings(Section):
    """The served network and the study of its rivals."""

    file: str | None = None
    """Classify with this exported model, and train none: its path within the project's folder."""
    borrowed: SkipJsonSchema[PortableModel | None] = None
    """Not to be set: what `file` holds, so that a change to it rebuilds the results."""
    features: Literal["extended", "paper"] = "extended"
    """What the served model reads: `atd`, `ant`, `rc` and six indicators of ours, or the paper's seven."""
    hidden_units: int = Field(4, ge=1, le=32)
    """Units in each network's hidden layer."""
    networks: int = Field(10, ge=3, le=20)
    """Networks in the served ensemble."""
    min_respondents: int = Field(50, ge=30)
    """With fewer matched respondents, the rule classifies."""
    min_class_respondents: int = Field(10, ge=5)
    """Likewise with fewer commuters, or fewer non-commuters, among them."""
    folds: int = Field(5, ge=3, le=10)
    """Folds of cross-validation."""
    fold_repeats: int = Field(3, ge=1, le=20)
    """Times that cross-validation is repeated. A large survey needs, and gets, fewer."""
    trial_repeats: int = Field(10, ge=2, le=50)
    """Times that each of the paper's experiments is repeated."""
    max_trial_respondents: int = Field(1000, ge=100)
    """The paper's experiments use a sample of a larger survey. The served model and the scores use it all."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds the folds and the first weights."""
    scale_items: list[str] | None = None
    """Survey columns for Cronbach's alpha and KMO. By default, those answered on a rating scale."""

    @model_validator(mode="before")
    @classmethod
    def _with_its_file(cls, given: object, info: ValidationInfo) -> object:
        if isinstance(given, dict) and isinstance(given.get("file"), str):
            root = info.context["root"] if info.context else Path()
            return given | {"borrowed": read_model_file(root / given["file"])}
        if isinstance(given, dict) and given.get("borrowed"):
            raise ValueError("borrowed is not a setting; name an exported model in file")
        return given


class SegmentSettings(Section):
    """The rule, and who is left undetermined."""

    min_working_days: int = Field(8, ge=1, le=23)
    """With fewer complete working days in a month, its adults are undetermined."""
    rule_day_rate: float = Field(0.18, gt=0, le=1)
    """The rule: a commuter is one whose `anchor_day_rate` and `one_way_day_rate` add up to this."""
    rule_min_days: int = Field(3, ge=1, le=31)
    """The rule also needs this many such days seen: in a part month, two weekly trips reach the rate."""
    activity_bands_days: list[Annotated[int, Field(ge=2, le=31)]] = Field([4, 8, 15], min_length=1)
    """Days travelled a month at which a new activity band begins. A borrowed model brings its own."""
    borrowed_respondents: int = Field(20, ge=0)
    """In the share's interval, an activity band borrows at most this many respondents from others."""
    unlike_margin: float = Field(0.25, ge=0)
    """A rider is unlike the respondents if an input lies beyond their range by this share of the range."""
    drift_psi: float = Field(0.05, gt=0)
    """An input of the model has drifted when its population stability index is above this."""


class FlowSettings(Section):
    """Zones for home-to-work flows."""

    grid_m: int = Field(2000, ge=100, le=100_000)
    """The side of a square zone."""
    use_stop_zones: bool = True
    """Whether a stop that has a `zone` in the stop list belongs to that, rather than to a square."""
