"""What the checks of a table found."""

from dataclasses import dataclass
from typing import Any, Literal

CheckName = Literal["blocking", "warning", "expectations"]
"""The rules of each severity make a check, and so do the user's own suites."""


@dataclass(frozen=True)
class Finding:
    """A rule that a table broke."""

    check: CheckName
    rule: str
    message: str
    """The problem, with its size and where it is, and the cure."""
    description: str
    """The problem and the cure alone, which say nothing of the data and so can be shared."""
    violations: int
    rows: int
    """Those that the rule is about."""


@dataclass(frozen=True)
class Inspection:
    rows: int
    figures: dict[str, Any]
    findings: list[Finding]

    def of(self, check: CheckName) -> list[Finding]:
        return [finding for finding in self.findings if finding.check == check]
