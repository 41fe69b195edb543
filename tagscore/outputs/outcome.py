"""How a published run turned out."""

from dataclasses import dataclass

from tagscore.configs.model import Config
from tagscore.outputs.store import REPORT, StoredRun
from tagscore.outputs.summary.parts import Summary


@dataclass(frozen=True)
class Outcome:
    stored: StoredRun
    summary: Summary
    load_failure: str | None  # why PostgreSQL lacks the run, which is published all the same

    @property
    def faults(self) -> list[str]:
        """The gates that failed, and then the load."""
        if self.load_failure:
            return [*self.summary.failures, self.load_failure]
        return self.summary.failures

    def report(self, config: Config) -> str:
        """Where to open the run's report: its web address if the config has one, else its path."""
        if config.notify and config.notify.report_url:
            return f"{config.notify.report_url.rstrip('/')}/runs/{self.stored.id}/{REPORT}"
        return f"{self.stored.folder}/{REPORT}"


class PublishedWithFaultsError(Exception):
    """Fails a flow run whose tables are published."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return " ".join(self.outcome.faults[:10])
