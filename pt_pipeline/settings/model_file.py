"""The file in which a model goes from one project to another: JSON, of which nothing is taken on trust."""

import hashlib
import json
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from pt_pipeline.tables.survey import FEATURE_COLUMNS

Format = Literal["pt_pipeline commuter model 1"]
MAX_BYTES = 1_000_000

Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Size = Annotated[float, Field(ge=0, le=1e9)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Share = Annotated[float, Field(ge=0, le=1)]
Kappa = Annotated[float, Field(ge=-1, le=1)]


class PortableModel(BaseModel):
    """The columns of `commuter_model` that say how to classify and count. None is about one rider."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    trained_in: str = Field(min_length=1, max_length=300)
    trained_months: list[date] = Field(min_length=1)
    is_simulated: bool
    features: Literal["extended", "paper"]
    respondents: Count
    commuters: Count
    accuracy: Share
    accuracy_low: Share
    accuracy_high: Share
    kappa: Kappa
    kappa_low: Annotated[Kappa, Field(gt=0)]
    kappa_high: Kappa
    inputs: list[str] = Field(min_length=1)
    fill: list[Number]
    low: list[Number]
    high: list[Number]
    hidden_weights: list[list[Number]] = Field(min_length=1, max_length=1000)
    output_weights: list[Number]
    output_bias: Number
    rule_limits: tuple[Annotated[Share, Field(gt=0)], Size]
    rule_weights: tuple[Number, Number]
    commuter_medians: list[Number]
    other_medians: list[Number]
    band_days: list[Annotated[int, Field(ge=0, le=31)]] = Field(min_length=2)
    band_respondents: list[Count]
    band_answers: list[tuple[Size, Size]]
    band_yeses: list[tuple[Size, Size]]
    bin_edges: list[Annotated[list[Number], Field(min_length=1, max_length=100)]]
    bin_riders: list[list[Count]]
    bin_commuters: list[list[Count]]
    bin_window: float = Field(ge=1, le=31)

    @field_validator("trained_in")
    @classmethod
    def _is_plain_text(cls, place: str) -> str:
        if not place.isprintable():
            raise ValueError("it has characters that cannot be printed")
        return place

    @field_validator("inputs")
    @classmethod
    def _are_indicators(cls, names: list[str]) -> list[str]:
        if len({column.name for column in FEATURE_COLUMNS}.intersection(names)) < len(names):
            raise ValueError("each must be a different indicator of this release")
        return names

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        by_input = "fill low high commuter_medians other_medians bin_edges bin_riders bin_commuters"
        lengths = dict.fromkeys(by_input.split(), len(self.inputs))
        lengths |= dict.fromkeys(["band_respondents", "band_answers", "band_yeses"], len(self.band_days))
        for name, length in (lengths | {"output_weights": len(self.hidden_weights)}).items():
            if len(getattr(self, name)) != length:
                raise ValueError(f"{name} must have {length} entries")
        bins = [len(edges) + 1 for edges in self.bin_edges]
        groups = zip(sum(self.band_yeses, ()), sum(self.band_answers, ()), strict=True)
        holds = {
            "hidden_weights": all(len(unit) == len(self.inputs) + 1 for unit in self.hidden_weights),
            "low": all(low <= high for low, high in zip(self.low, self.high, strict=True)),
            "band_days": self.band_days == sorted({0, *self.band_days}),
            "band_yeses": all(yeses <= answers for yeses, answers in groups),
            "bin_edges": all(edges == sorted(set(edges)) for edges in self.bin_edges),
            "bin_riders": list(map(len, self.bin_riders)) == bins,
            "bin_commuters": list(map(len, self.bin_commuters)) == bins,
        }
        if faulty := [name for name, does_hold in holds.items() if not does_hold]:
            raise ValueError(f"{faulty[0]} does not fit the rest")
        return self

    @property
    def checksum(self) -> str:
        """Of its values, so that the file's layout and line ends may change."""
        return hashlib.sha256(json.dumps(self.model_dump(mode="json")).encode()).hexdigest()

    def as_file(self, today: date) -> str:
        file = _File(format=get_args(Format)[0], exported_on=today, sha256=self.checksum, model=self)
        return file.model_dump_json(indent=1) + "\n"


class _File(BaseModel):
    format: Format
    exported_on: date
    sha256: str
    model: PortableModel


def read_model_file(path: Path) -> PortableModel:
    """Raises a `ValueError` that names the file and its fault."""
    cure = "Make it again with `pt-pipeline export commuter_model --out model.json`"
    if not path.is_file():
        raise ValueError(f"{path} is not a file. Put the model there, or remove model.file")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is too large to be a model. {cure}")
    try:
        file = _File.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), strict=True)
    except OSError as error:
        raise ValueError(f"{path} cannot be opened: {error.strerror}") from None
    except ValidationError as error:
        raise ValueError(f"{path} is not a usable model ({_fault(error.errors()[0])}). {cure}") from None
    if file.sha256 != file.model.checksum:
        raise ValueError(f"{path} has been damaged or edited since its export. {cure}")
    return file.model


def _fault(error: Any) -> str:
    """An unknown key is the file's own text, and is not repeated."""
    if error["type"] == "extra_forbidden":
        return "it has a key that this release does not know"
    place, message = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
