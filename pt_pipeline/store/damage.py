"""A stored file that is not as it was written."""

from pathlib import Path
from typing import NamedTuple

RUN_REPAIRS = "`pt-pipeline run` writes it again."


class Damage(NamedTuple):
    path: Path
    cure: str = RUN_REPAIRS

    @property
    def is_repairable(self) -> bool:
        """Whether the rest of the store holds all that is needed."""
        return self.cure == RUN_REPAIRS

    def describe(self, root: Path) -> str:
        return f"{self.path.relative_to(root)} is {'damaged' if self.path.exists() else 'missing'}."
