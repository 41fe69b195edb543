"""A connection to the one schema that runs are loaded into."""

from collections.abc import Iterator
from contextlib import contextmanager

from tagscore.runtime.postgres import Connection, quote_name


class Session(Connection):
    def __init__(self, url: str, namespace: str) -> None:
        super().__init__(url)
        self.namespace = namespace

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Loaders take turns. A change that readers hold up gives up, lest others queue up."""
        self.ask("select pg_advisory_xact_lock(hashtext($1))::text", f"tagscore.{self.namespace}")
        self.run(f"set local search_path = {quote_name(self.namespace)}")
        self.run("set local lock_timeout = '2s'")
        yield
        self.commit()
