"""Deciding what each landed file is: nothing new, a new delivery, a longer copy of one, or one to read again."""

import tempfile
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.ingest.archive import Archive, Contents, Delivery, read_rows, short_hash
from pt_pipeline.ingest.blocks import limits_of, recipe_for
from pt_pipeline.ingest.landing import Landed, landed_files, settled
from pt_pipeline.ingest.tally import tally
from pt_pipeline.riders import project_key
from pt_pipeline.settings import Settings

if TYPE_CHECKING:
    from pt_pipeline.ingest.parsing import Parser


class Reception:
    """One pass over the landing folders, by the holder of the archive's lock."""

    def __init__(self, db: DuckDBPyConnection, root: Path, settings: Settings, archive: Archive) -> None:
        self.db = db
        self.root = root
        self.settings = settings
        self.archive = archive
        self.last_number = 0

    def take_in(self, quiet_seconds: float) -> None:
        files = landed_files(self.root)
        present = {(file.source, file.name) for file in files}
        history = defaultdict(list)
        for delivery in self.archive.manifests():
            self.last_number = delivery.number
            if delivery.is_in_force or (delivery.source, delivery.name) in present:
                history[delivery.source, delivery.name].append(delivery)
            else:
                self.archive.remove(delivery)

        for file in settled(files, quiet_seconds):
            self._take(file, history[file.source, file.name])
        for delivery in self.archive.manifests():
            if delivery.contents.days and delivery.is_in_force:
                self._follow_day_start(delivery)

    def _take(self, file: Landed, history: list[Delivery]) -> None:
        recipe = recipe_for(self.settings, file.source, file.name)
        failing_recipe = short_hash(recipe, limits_of(self.settings))

        def is_settled(known: Delivery) -> bool:
            return known.is_forgotten or known.recipe == (recipe if known.is_in_force else failing_recipe)

        latest = history[-1] if history else None
        if latest and latest.signature == file.signature and is_settled(latest):
            return
        earlier = next((known for known in reversed(history) if known.is_in_force), None)
        try:
            prefix, digest = file.digests(earlier.size if earlier else 0)
        except FileNotFoundError:
            return
        except PermissionError:
            prefix, digest = "", file.signature  # parsing will fail too, and say why
        if latest and latest.digest == digest and is_settled(latest):
            self.archive.save(latest.model_copy(update={"signature": file.signature}))
            return

        for known in history:
            if not known.is_in_force:
                self.archive.remove(known)
        is_known = earlier is not None and earlier.digest == digest
        if earlier and is_known and is_settled(earlier):
            return
        self.last_number += 1
        delivery = Delivery(
            # Reading the same bytes with new settings does not make them newer.
            number=earlier.number if earlier and is_known else self.last_number,
            source=file.source,
            name=file.name,
            size=file.size,
            digest=digest,
            signature=file.signature,
            recipe=recipe,
            day_starts_at=self.settings.day_starts_at,
        )
        with tempfile.TemporaryDirectory(
            dir=scalar(self.db, "select current_setting('temp_directory')")
        ) as scratch:
            rows = Path(scratch) / "rows"
            rows.mkdir()
            contents = self._parser.parse(file.path, file.source, file.name, delivery.number, rows)
            if file.has_changed():  # it is still being written, and will be read when that is done
                return
            if contents.error is None:
                self.archive.save(delivery.model_copy(update={"contents": contents}), rows)
            else:
                # A wrong setting must not cost the earlier reading, which goes on accounting for the rows.
                failure = Contents(error=contents.error) if is_known else contents
                update = {"number": self.last_number, "recipe": failing_recipe, "contents": failure}
                self.archive.save(delivery.model_copy(update=update))
                return
        if earlier and not is_known and earlier.digest == prefix:
            self.archive.remove(earlier)

    def _follow_day_start(self, delivery: Delivery) -> None:
        """Count a delivery's days again if `day_starts_at` has changed. Its file may be long gone."""
        if delivery.day_starts_at != self.settings.day_starts_at:
            days = tally(
                self.db, read_rows([self.archive.rows_of(delivery)]), self.settings.day_starts_at
            ).days
            contents = delivery.contents.model_copy(update={"days": days})
            update = {"contents": contents, "day_starts_at": self.settings.day_starts_at}
            self.archive.save(delivery.model_copy(update=update))

    @cached_property
    def _parser(self) -> "Parser":
        from pt_pipeline.ingest.parsing import Parser

        return Parser(self.db, self.settings, project_key(self.root))
