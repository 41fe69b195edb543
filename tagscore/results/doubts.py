"""A doubt is a finding which says that the numbers probably do not mean what they say.

A model in doubt gets no verdict and no advice, and passes no gate that the doubt could decide.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from tagscore.configs.model import Config
from tagscore.results.checks import (
    answers,
    audits,
    coverage,
    dropped_rows,
    editors,
    files,
    readings,
    spellings,
    topics,
    unverified,
)
from tagscore.results.checks.finding import Assessed, Finding, assess
from tagscore.results.checks.kinds import KINDS
from tagscore.results.table import derived_from


@derived_from(
    Config,
    *(
        *files.CHECKS,
        *readings.CHECKS,
        *coverage.CHECKS,
        *editors.CHECKS,
        *unverified.CHECKS,
        *audits.CHECKS,
    ),
    *(*answers.CHECKS, *dropped_rows.CHECKS, *spellings.CHECKS, *topics.CHECKS),
)
def input_findings(config: Config, *by_check: Iterable[Finding] | None) -> list[Assessed]:
    """Only these can be doubts, since the other checks read what doubts decide."""
    return assess(config, by_check)


@dataclass(frozen=True)
class Doubts:
    findings: list[Assessed]

    def about(self, *models: str) -> Assessed | None:
        """The first that concerns any of those models."""
        return next((doubt for doubt in self.findings if doubt.model in (None, *models)), None)

    def that_may_flatter(self, model: str) -> Assessed | None:
        """The first by which the model may look better than it is."""
        flattering = [doubt for doubt in self.findings if not only_understates(doubt)]
        return Doubts(flattering).about(model)


def only_understates(finding: Assessed) -> bool:
    doubt = KINDS[finding.code].doubt
    return bool(finding.model and doubt and doubt.only_understates)


def whose(doubt: Assessed) -> str:
    """Who is in doubt by it."""
    return doubt.model or "every model"


@derived_from(input_findings)
def found_doubts(findings: list[Assessed]) -> Doubts:
    return Doubts([finding for finding in findings if finding.is_doubt])
