"""Faults of a config that lie between its keys: one names or needs what another does not have."""

import re
from collections.abc import Iterator
from datetime import date

from tagscore.configs.errors import suggest
from tagscore.configs.gates import Gate
from tagscore.configs.model import ALL, PROPENSITY, RECENT, Config, config_key
from tagscore.configs.slices import slice_name


def broken_references(config: Config) -> Iterator[str]:
    yield from _check_population(config)
    yield from _check_periods(config)
    yield from _check_topics(config)
    yield from _check_costs(config)
    yield from _require("compare_to", config.compare_to, list(config.predictions))
    if config.examples and config.examples.columns and not config.articles:
        yield "examples.columns are columns of `articles`, which is not set"
    for name in config.crosses:
        if config.slice_names.count(name) > 1:
            yield f'slices: the name "{name}" is taken. Rename that column'
    for columns in config.slices:
        if columns != config.crosses[name := slice_name(columns)]:
            yield f'slices: "{name}" is there twice, with different `bins`. Keep one'
    for position, gate in enumerate(config.gates, 1):
        if config.predictions:
            yield from _check_gate(f"gates.{position}", gate, config)
            yield from _check_history(f"gates.{position}", gate, config)
        else:
            yield f"gates.{position}: a gate judges a model, and `predictions` is not set"


def _check_population(config: Config) -> Iterator[str]:
    if not config.tag_sources:
        yield (
            "truth and predictions are missing. Set them in the config, or pass --truth and "
            "--predictions."
        )
    elif config.population != "union" and config.population not in config.sources:
        yield f"population: `{config.population}` is not set. Give its path"
    if config.audits and config.articles and config.articles.weight:
        yield "articles.weight: the sheets in `audits` have their own weights. Remove it"


def _check_periods(config: Config) -> Iterator[str]:
    places = [config_key(model) for model, spec in config.predictions.items() if spec.has_period]
    if config.topics and config.topics.has_lifespans:
        places.append("topics")
    if places and not config.dates:
        yield (
            f"{places[0]}: since and until go by the articles' dates. Name their column, as in "
            "dates: {column: date}"
        )


def _check_topics(config: Config) -> Iterator[str]:
    if (
        config.ranking
        and config.ranking.propensity
        and config.ranking.propensity.truth.match == "name"
    ):
        yield f"{PROPENSITY}: match is only for truth and predictions. Use `aliases`"
    if config.topics:
        return
    if config.unknown_topics == "invented":
        yield "unknown_topics: invented needs `topics`, which says what topics there are"
    for source, spec in config.tag_sources.items():
        if spec.match == "name":
            yield f"{config_key(source)}.match: name needs `topics`, with their names"


def _check_costs(config: Config) -> Iterator[str]:
    known: dict[tuple[str, str], float] = {}
    for given, costs in config.costs.topics.items() if config.costs else ():
        topic = config.rename(given)
        for kind, cost in costs.model_dump(exclude_none=True).items():
            if known.setdefault((topic, kind), cost) != cost:
                yield f'costs: aliases give "{topic}" two costs. Keep one'


def _check_gate(place: str, gate: Gate, config: Config) -> Iterator[str]:
    yield from _require(f"{place}.model", gate.model, list(config.predictions))
    yield from _require(f"{place}.slice", gate.slice, config.slice_names)
    if gate.max_drop is not None and not gate.earlier_runs:
        allowed = [*config.possible_rivals(gate), "previous", "median_of_7"]
        yield from _require(f"{place}.against", gate.against, allowed)
    if gate.min_gain is not None and config.rival(gate) != config.reference:
        yield (
            f"{place}: min_gain needs a model in `against`, and that must be the one in "
            f'`compare_to`, now "{config.reference}". Name the same model in both'
        )
    if gate.slice == ALL:
        yield from _require(f"{place}.slice_value", gate.slice_value, [ALL])
    if gate.slice == RECENT and config.dates:
        windows = list(config.dates.windows(date.today()))
        yield from _require(f"{place}.slice_value", gate.slice_value, windows)
    if config.dates and gate.slice_value and (columns := config.crosses.get(gate.slice)):
        windows = list(config.dates.windows(date.today()))
        for column, value in zip(
            columns, re.findall(r"(?:\\.|[^/])+", gate.slice_value), strict=False
        ):
            # Another value may be of a user's column that is named like the windows.
            if column.name == RECENT and re.fullmatch(r"last_\d+d", value):
                yield from _require(f"{place}.slice_value", value, windows)


def _check_history(place: str, gate: Gate, config: Config) -> Iterator[str]:
    if gate.finding == "shift":
        if not config.has_shifts:
            yield f"{place}: no shift can be found without `dates`, or with shifts: false"
    elif gate.max_drop is None or config.rival(gate):
        for key in ("skip_failed", "history_since", "require_history"):
            if key in gate.model_fields_set and getattr(gate, key):
                yield f"{place}: {key} needs a max_drop against earlier dates"


def _require(place: str, given: str | None, allowed: list[str]) -> Iterator[str]:
    if given is not None and given not in allowed:
        yield f'{place}: there is no "{given}". {suggest(given, allowed)}'
