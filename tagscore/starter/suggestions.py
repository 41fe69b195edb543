"""What a config could go on to have: clusters, dates, slices and gates. These become comments."""

import re

from tagscore.inputs.values import parse_date
from tagscore.starter.choices import Setting, is_named
from tagscore.starter.samples import Column

_ISO = ""  # needs no format
_FORMATS = ("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d-%m-%Y", "%m-%d-%Y")
_YEAR_MONTH_DAY = ["year", "month", "day"]
_YESTERDAY = {"lag_days": 1}  # a run in the night finds today hardly begun
_WHY_DATES = "for trends, and what broke up to yesterday"
_MOST_SLICE_VALUES = 100
_IS_A_STORY = is_named(
    r"(\w+[_ ])?(story|storyline|cluster|event|thread|dup|duplicate|canonical|original)"
    r"[_ ]?(id|key|uuid|guid|group|of)|story|cluster"
)


def date_formats(column: Column) -> list[str]:
    """Those that all of its values fit."""
    if not column.values or column.is_list:
        return []
    if all(re.fullmatch(r"\d{4}-\d\d-\d\d([T ].*)?", value) for value in column.values):
        return [_ISO]
    return [each for each in _FORMATS if all(parse_date(value, each) for value in column.values)]


def suggest_settings(attributes: list[Column], models: list[str]) -> list[Setting]:
    """`attributes` are the columns that say something of a whole article."""
    dates = _suggest_dates(attributes)
    gates: list[dict[str, object]] = [{"metric": "micro_f1", "min": 0.7}]
    if len(models) > 1:
        gates.append(
            {"metric": "micro_f1", "model": models[1], "against": models[0], "min_gain": 0}
        )
    if dates:
        gates.append({"finding": "shift"})
    settings = [*dates, *_suggest_slices(attributes)]
    return (
        [*settings, Setting("gates", gates, "a run that breaks one exits 3")]
        if models
        else settings
    )


def suggest_cluster(columns: list[Column]) -> list[Setting]:
    """A key for `articles`, if one of its columns is named like a story's id."""
    reason = "copies of one story then count as one draw in intervals"
    stories = [column for column in columns if _IS_A_STORY(column) and not column.is_list]
    return [Setting("cluster", column.name, reason) for column in stories[:1]]


def _suggest_dates(attributes: list[Column]) -> list[Setting]:
    if {column.name for column in attributes} >= set(_YEAR_MONTH_DAY):
        return [Setting("dates", {"column": _YEAR_MONTH_DAY} | _YESTERDAY, _WHY_DATES)]
    settings = []
    for column in attributes:
        for pattern in date_formats(column):
            value = {"column": column.name} | ({"format": pattern} if pattern else {})
            settings.append(Setting("dates", value | _YESTERDAY, _WHY_DATES))
    return settings[:1] + [setting._replace(reason="or this") for setting in settings[1:4]]


def _suggest_slices(attributes: list[Column]) -> list[Setting]:
    names = [
        column.name
        for column in attributes
        if 2 <= len(column.values) <= min(_MOST_SLICE_VALUES, len(column.rows) / 2)
        and not (column.is_list or column.has_fractions or date_formats(column))
        and column.name not in _YEAR_MONTH_DAY
        and not _IS_A_STORY(column)
        and "." not in column.name
    ]
    return [Setting("slices", names[:5], "every number for each of their values")] if names else []
