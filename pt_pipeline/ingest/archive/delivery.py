"""A delivery: one file's bytes, what was read from them, and where they are now."""

from datetime import date
from typing import Literal

from pydantic import Field

from pt_pipeline.disk import short_hash
from pt_pipeline.ingest.archive.landing import label
from pt_pipeline.ingest.parse.blocks import settings_hash
from pt_pipeline.ingest.parse.contents import Contents, Record
from pt_pipeline.settings import Settings


class Version(Record):
    """A file as it was at one time."""

    number: int
    """Its place in the order of arrival."""
    name: str
    size: int
    digest: str


class ShorterVersion(Version):
    last_row: int


class Delivery(Version):
    source: str
    batch: int = 0
    """Files that were found together have the same, and later ones a higher."""
    head: str | None = None
    """The digest of the file's first 4 KB, if it has as many. A longer copy of it has the same."""
    grew_from: tuple[ShorterVersion, ...] = ()
    """The deliveries whose rows this one now holds, shortest first. Those rows keep their place."""
    name_hash: str | None = None
    """Its name under the project's key, which stays when a card number is removed from the name."""
    overwrites: int | None = None
    """The delivery that had this name before."""
    is_forgotten: bool = False

    row_files: tuple[str, ...] = ()
    """The checksums of the Parquet files that hold its rows."""
    contents: Contents = Field(default_factory=Contents)
    settings_hash: str = ""
    settings_used: str | None = None
    parser_version: str = ""
    key_seal: str | None = None
    """Of the key behind its rider ids."""

    error: str | None = None
    """Why the latest attempt to read it failed. The rows of an earlier attempt stay."""
    attempt: str = ""
    """A hash of all that decided that attempt's outcome."""
    first_row_hashes: frozenset[str] = frozenset()
    """By these, a mended copy of a failed file is known."""
    is_mended: bool = False

    # The rest changes often and can be found again, so only the catalogue is kept up to date with it.
    file_signature: str | None = None
    """Of the landed file, while one holds these bytes."""
    copy_signature: str = ""
    """Of the archive's copy, when it was last found whole."""
    redaction: Literal["due", "open", "done"] = "due"
    """`open`: it has values that may yet prove to be card numbers."""
    purged: str = ""
    """Of its rows and the erasures, when it was last found to hold no erased rider."""

    revision: int = 0
    """Of two records of one delivery, the later has the higher."""

    @property
    def label(self) -> str:
        return label(self.source, self.name)

    @property
    def failure(self) -> str | None:
        return self.error and f"{self.label}: {self.error}"

    @property
    def rows_id(self) -> str:
        """Changes whenever its rows do."""
        return f"{self.number:06}-{short_hash(self.row_files)}"

    @property
    def expired_days(self) -> list[date]:
        """Those whose rows `privacy.keep_months` has removed."""
        return [day for day, span in self.contents.days.items() if not span.rows]

    @property
    def is_landed(self) -> bool:
        return self.file_signature is not None

    @property
    def is_in_force(self) -> bool:
        return bool(self.row_files)

    @property
    def is_listed(self) -> bool:
        """A failed file that has gone is listed for as long as its rows are missing."""
        has_lost_rows = self.size > 0 and not self.is_mended
        return not self.is_forgotten and (self.is_in_force or self.is_landed or has_lost_rows)

    def was_read_with(self, settings: Settings) -> bool:
        return self.settings_hash == settings_hash(settings, self.source, self.name)

    def as_shorter_version(self) -> ShorterVersion:
        return ShorterVersion(
            **self.model_dump(include=set(Version.model_fields)), last_row=self.contents.last_row
        )
