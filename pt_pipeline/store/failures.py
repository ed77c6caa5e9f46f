"""The record of a build that did not finish, kept until one does."""

import time
from pathlib import Path

from pydantic import BaseModel, Field

from pt_pipeline.quality.findings import Finding
from pt_pipeline.store.locks import is_locked
from pt_pipeline.store.partitions import Store


class Failure(BaseModel):
    fingerprint: str
    reason: str = "The run was interrupted."
    is_in_the_data: bool = False
    """Whether the same input would fail again, as against a crash or a full disk."""
    blocked: dict[str, list[Finding]] = {}
    """What the checks found, by table, if they stopped the build."""
    attempts: int = 1
    at: float = Field(default_factory=time.time)


def _path(store: Store, name: str) -> Path:
    return store.scratch / "failures" / f"{name}.json"


def has_failed(store: Store, name: str) -> bool:
    """With any inputs. This is quick to ask."""
    return _path(store, name).exists()


def recorded_failure(store: Store, name: str, fingerprint: str) -> Failure | None:
    """The last attempt at `name`, if it had these inputs. It may still be under way."""
    try:
        failure = Failure.model_validate_json(_path(store, name).read_bytes())
    except (FileNotFoundError, ValueError):  # a record cut short only costs another attempt
        return None
    return failure if failure.fingerprint == fingerprint else None


def settled_failure(store: Store, name: str, fingerprint: str) -> Failure | None:
    failure = recorded_failure(store, name, fingerprint)
    return failure if failure and not is_locked(store, name) else None


def record_failure(store: Store, name: str, failure: Failure) -> None:
    _path(store, name).parent.mkdir(exist_ok=True)
    _path(store, name).write_text(failure.model_dump_json(), encoding="utf-8")


def clear_failure(store: Store, name: str) -> None:
    _path(store, name).unlink(missing_ok=True)
