"""A finding says in plain words what was found, and what to do."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from tagscore.configs.model import Config
from tagscore.results.checks.kinds import KINDS, Level


class Finding(NamedTuple):
    """What a check saw. Its kind and the config decide what follows from that."""

    model: str | None  # None if it is about truth or the whole run, and so about every model
    code: str
    message: str
    share: float = 1  # of its input's articles or tags that it touches, if it can be a doubt
    is_warning: bool = False  # though its kind is only `info`


class Assessed(NamedTuple):
    """A row of the table `findings`."""

    model: str | None
    code: str
    level: Level
    message: str
    is_doubt: bool


def assess(config: Config, by_check: Iterable[Iterable[Finding] | None]) -> list[Assessed]:
    """The findings of some checks. A check gives None if a state that it reads is off."""
    found = chain.from_iterable(findings or () for findings in by_check)
    return in_order(_assess_one(config, finding) for finding in found)


def in_order(findings: Iterable[Assessed]) -> list[Assessed]:
    return sorted(findings, key=lambda finding: list(KINDS).index(finding.code))


def _assess_one(config: Config, finding: Finding) -> Assessed:
    model, code, message, share, is_warning = finding
    kind = KINDS[code]
    if code in config.accept_findings:
        return Assessed(model, code, "info", message, is_doubt=False)
    if kind.doubt is None or share <= kind.doubt.over:
        return Assessed(
            model, code, "warning" if is_warning else kind.level, message, is_doubt=False
        )
    if kind.doubt.accept_if:
        message += f" If {kind.doubt.accept_if}, set {accepting(config, code)}."
    return Assessed(model, code, "warning", message, is_doubt=True)


def accepting(config: Config, code: str) -> str:
    """The line of config that accepts that finding too."""
    return f"`accept_findings: [{', '.join([*config.accept_findings, code])}]`"


def model_of(config: Config, source: str) -> str | None:
    """For a finding about that source."""
    return source if source in config.predictions else None
