"""The table `findings`: what would make a number mean something else than it seems to."""

from collections.abc import Iterable

import polars as pl

from tagscore.configs.model import Config
from tagscore.results.checks import models, output, scores
from tagscore.results.checks.finding import Assessed, Finding, assess, in_order
from tagscore.results.checks.kinds import KINDS, About
from tagscore.results.columns import FLAG, TEXT
from tagscore.results.doubts import Doubts, found_doubts, input_findings
from tagscore.results.incidents.tables import shift_findings
from tagscore.results.table import Table


def _list_findings(
    config: Config, of_inputs: list[Assessed], doubts: Doubts, *by_check: Iterable[Finding] | None
) -> pl.DataFrame:
    def is_held_back(finding: Assessed) -> bool:
        is_advice = KINDS[finding.code].about == About.ADVICE
        return bool(is_advice and finding.model and doubts.about(finding.model))

    others = [finding for finding in assess(config, by_check) if not is_held_back(finding)]
    assert not any(finding.is_doubt for finding in others), "Only a check of the inputs can doubt."
    schema = {name: FINDINGS.schema[name] for name in Assessed._fields}
    return pl.DataFrame(in_order([*of_inputs, *others]), schema, orient="row")


FINDINGS = Table(
    name="findings",
    key={
        "model": (TEXT, "Null if it is about truth or the whole run."),
        "code": (TEXT, "The kind of finding."),
    },
    values={
        "level": (TEXT, "`warning` or `info`."),
        "message": (TEXT, "What was found, and what to do."),
        "is_doubt": (FLAG, "Whether it holds back verdicts, advice and gates."),
    },
    nullable_keys=("model",),
    reads=(
        *(Config, input_findings, found_doubts),
        *(*models.CHECKS, *scores.CHECKS, shift_findings, *output.CHECKS),
    ),
    derive=_list_findings,
)
