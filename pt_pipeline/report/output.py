"""Files that the user asks for by name."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from pt_pipeline.disk import close_to_others
from pt_pipeline.errors import UsageError


def format_of(out: Path, formats: Collection[str]) -> str:
    """The extension of `out`, which must be one of `formats`."""
    if (extension := out.suffix.lower()) not in formats:
        raise UsageError(f"{out}: the extension picks the format. Use one of {', '.join(formats)}.")
    return extension


@contextmanager
def draft_of(out: Path) -> Iterator[Path]:
    """A path to write to, which becomes `out` only if the block ends without an error.

    Exports and riders' pictures hide nothing, so the file is closed to other accounts.
    """
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".draft-") as folder:
            draft = Path(folder) / out.name
            yield draft
            close_to_others(draft)
            draft.replace(out)
    except (OSError, duckdb.IOException) as error:
        raise UsageError(
            f"{out} could not be written: {error}. Close it if it is open, or choose another place."
        ) from None
