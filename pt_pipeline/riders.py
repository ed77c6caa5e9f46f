"""Rider ids: the first 64 bits of SHA-256 over the project's key and a card number."""

import hashlib

from duckdb import DuckDBPyConnection

NO_CARD = 0
"""The rider id of a fare that was paid without a card."""


def operator_mask(name: str) -> int:
    """The bits that are flipped in the rider ids of an operator that numbers its own cards."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "big")


def define_rider_id(db: DuckDBPyConnection, key: str) -> None:
    """Give the connection `rider_id_of(card_number)`."""
    db.execute("set variable rider_key = ?", [key])
    db.execute("""
        create or replace temp macro rider_id_of(card) as
            ('0x' || left(sha256(getvariable('rider_key') || card), 16))::ubigint
    """)
