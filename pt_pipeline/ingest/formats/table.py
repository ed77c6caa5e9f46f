"""What every format gives: named columns of text cells."""

from collections.abc import Callable, Collection, Iterator

import pyarrow as pa

Fit = Callable[[list[str]], int]
"""How many of the wanted columns a row of names has."""


class Table:
    columns: list[str]
    separator = ""
    unended_row: int | None = None
    """The last row, once it has been read, if the file stops without ending its line."""
    in_unknown_zone: Collection[int] = ()
    """The columns of times that the format keeps either in UTC or in local time, without saying which."""

    def chunks(self) -> Iterator[pa.Table]:
        """The cells, in columns named by their position, then each row's number and what is wrong with it."""
        raise NotImplementedError
