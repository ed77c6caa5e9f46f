"""What can be learnt of a file whatever its columns are: how many rows it has, and roughly which."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa

from pt_pipeline.disk import short_hash
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.files import File, blaming_the_file
from pt_pipeline.ingest.parse.cells import is_filled
from pt_pipeline.settings.sources import Source

HASHED_ROWS = 100


def count_rows(file: File, block: Source) -> int:
    return sum(_read_anyhow(file, block, lambda chunk: int(is_filled(chunk).to_numpy().sum())))


def first_row_hashes(file: File, block: Source, key: str) -> frozenset[str]:
    """Keyed hashes of the numbers in each of the first rows.

    Mending a file's headings, codes, encoding or order of dates leaves them as they were.
    """
    hashes = set()
    for chunk in _read_anyhow(file, block, lambda chunk: chunk[:HASHED_ROWS], chunks=1):
        for row in chunk.drop_columns(["row", "fault"]).to_pylist():
            numbers = sorted(re.findall("[1-9][0-9]*", " ".join(filter(None, row.values()))))
            if len("".join(numbers)) >= len("201956"):  # enough for a date
                hashes.add(short_hash(key, numbers))
    return frozenset(hashes)


def _read_anyhow(
    file: File, block: Source, read: Callable[[pa.Table], Any], chunks: int | None = None
) -> list:
    # Any byte is a Latin-1 character, which finds the lines in every encoding but the wide ones.
    for encoding in ("latin-1", block.encoding, "utf-16"):
        with suppress(DataError, IsADirectoryError), blaming_the_file():
            table = file.table(block.model_copy(update={"encoding": encoding}), lambda _: 0)
            return [read(chunk) for chunk in islice(table.chunks(), chunks)]
    return []
