"""How GPS corrects and restores stops and times."""

from pt_pipeline.settings.base import Section


class CalibrationSettings(Section):
    """Stop visits, reader clocks and restored stops."""
