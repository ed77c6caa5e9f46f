"""Questionnaires: matched to travel, counted and checked for soundness."""
