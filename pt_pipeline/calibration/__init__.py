"""Stop visits from GPS, reader clock errors, and rides with their stops and times restored."""

from pathlib import Path

SQL = Path(__file__).with_name("sql")
