"""Rider ids: the first 64 bits of SHA-256 over the project's key and a card number."""

from duckdb import DuckDBPyConnection


def define_rider_id(db: DuckDBPyConnection, key: str) -> None:
    """Give the connection `rider_id_of(card_number)`."""
    db.execute("set variable rider_key = ?", [key])
    db.execute("""
        create or replace temp macro rider_id_of(card) as
            ('0x' || left(sha256(getvariable('rider_key') || card), 16))::ubigint
    """)
