"""Any origin as a listing of files. Past this, nothing tells a folder from a table or a query."""

from dataclasses import dataclass, field
from datetime import date
from importlib.util import find_spec

from tagscore.configs.errors import InputError, NotReadyError
from tagscore.configs.inputs import Origin
from tagscore.configs.model import Config
from tagscore.inputs.discover.files import File
from tagscore.inputs.discover.listing import Listing, find_files
from tagscore.inputs.discover.queries import Outcomes, run_queries
from tagscore.inputs.discover.table_logs import refuse_unread
from tagscore.runtime.workspace import Workspace


@dataclass(frozen=True)
class Finder:
    results: Outcomes = field(default_factory=dict)  # of the queries
    reads_any_folder: bool = False  # even one whose live files only an unread log knows

    @classmethod
    def of(cls, workspace: Workspace, config: Config, as_of: date) -> "Finder":
        """This runs all of the config's queries, so that they see the same moment."""
        return cls(
            run_queries(workspace, config, as_of), "unread_table_log" in config.accept_findings
        )

    def find(self, key: str, origin: Origin, marker: str | None = None) -> Listing:
        """`key` is the origin's place in the config."""
        if origin.path:
            listing = find_files(key, origin.path, marker)
            if not self.reads_any_folder:
                refuse_unread(key, listing.unread_logs)
            return listing
        if origin.catalog and origin.table:
            return Listing(_files_in_catalog(key, origin.catalog, origin.table), [], [])
        result = self.results[key]
        if isinstance(result, InputError):
            raise result
        return Listing(result, [], [])


def _files_in_catalog(key: str, catalog: str, table: str) -> list[File]:
    if not find_spec("pyiceberg"):
        raise InputError(f"{key}.catalog: PyIceberg is not installed. Add the extra `iceberg`.")
    from tagscore.inputs.discover import iceberg

    if files := iceberg.files_in_catalog(key, catalog, table):
        return sorted(files, key=lambda file: file.path)
    raise NotReadyError(f"{key}: the newest version of the table {table} has no rows.")
