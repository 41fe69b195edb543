"""Refuses a gate that could never be judged, or an unknown finding, before any work is done."""

from tagscore.configs.errors import Faults, InputError, suggest
from tagscore.configs.gates import Gate
from tagscore.configs.model import ALL, Config
from tagscore.metrics.catalog import catalog
from tagscore.results.checks.kinds import KINDS
from tagscore.results.gates.readings import directions
from tagscore.results.scoring import is_jackknifed
from tagscore.runtime.run import is_in_the_future


def check_gates(config: Config) -> None:
    faults = Faults()
    for position, gate in enumerate(config.gates, 1):
        with faults.noting():
            if gate.metric:
                _check_metric(f"gates.{position}", gate, gate.metric, config)
            else:
                _check_code(f"gates.{position}.finding", str(gate.finding))
    for code in config.accept_findings:
        with faults.noting():
            _check_code("accept_findings", code)
    with faults.noting():
        _check_acceptance(config)
    faults.raise_any()


def _check_acceptance(config: Config) -> None:
    until = config.accept_incidents_until
    if until and is_in_the_future(until):
        raise InputError(
            f"accept_incidents_until: {until} lies in the future, so it would accept faults that "
            "nobody has seen. Give today's date or an earlier one."
        )


def _check_code(place: str, code: str) -> None:
    if code not in KINDS:
        raise InputError(f'{place}: there is no "{code}". {suggest(code, KINDS)}')


def _check_metric(place: str, gate: Gate, metric: str, config: Config) -> None:
    known = directions(gate, config)
    if config.truth is None and (gate.topic is not None or metric not in known):
        raise InputError(
            f"{place}: without `truth`, a gate can only be on a finding, or on "
            f"{' or '.join(each.name for each in catalog(config))}, of all topics."
        )
    if (
        metric not in known
        and metric.startswith("ps_")
        and not (config.ranking and config.ranking.propensity)
    ):
        raise InputError(f"{place}.metric: {metric} needs ranking.propensity. Set that.")
    if metric not in known:
        scope = "" if gate.topic is None else " of one topic"
        raise InputError(
            f'{place}.metric: "{metric}" is no metric{scope}. {suggest(metric, known)}'
        )
    if gate.is_relative and known[metric] is None:
        key = "min_gain" if gate.max_drop is None else "max_drop"
        raise InputError(
            f"{place}: {metric} is neither better nor worse when it falls, so {key} does not "
            "apply. Use min and max."
        )
    if gate.min_gain is not None and (lack := _lack_of_an_interval(gate, config)):
        raise InputError(
            f"{place}: min_gain needs an interval, and {lack}. Use max_drop, or a metric such as "
            "micro_f1."
        )


def _lack_of_an_interval(gate: Gate, config: Config) -> str | None:
    if gate.topic is not None:
        return "a metric of one topic never has one"
    metric = next(each for each in catalog(config) if each.name == gate.metric)
    if is_jackknifed(metric):
        return None if gate.slice == ALL else f"{metric.name} has one only in the slice `all`"
    return f"{metric.name} never has one" if metric.formula.influence is None else None
