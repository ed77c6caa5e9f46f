"""What is assumed of a direct bus."""

from pt_pipeline.settings.base import Section


class DirectServiceSettings(Section):
    """The bus that `direct_service_candidates` compares today's commutes with."""
