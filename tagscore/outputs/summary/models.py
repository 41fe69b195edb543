"""In words: how good each model is."""

from typing import NamedTuple

from tagscore.outputs.published import Published
from tagscore.outputs.summary.parts import Note
from tagscore.results.words import count

_WIDE = 0.02  # an interval that is narrower says little more than its value
_SMALL_SAMPLE = 200  # of articles; on more, even a share of 100% has a narrow interval


def describe_models(run: Published) -> list[Note]:
    notes = []
    for model in run.models:
        if run.value(model, "verified_share") == 0:
            notes.append(Note("info", f"Truth lists none of the tags that {model} gives."))
        elif run.value(model, "tagged_share") is not None:
            articles = count(run.articles_of(model), "article")
            words = f"On {articles}, {model} {_how_it_does(run, model)}."
            if run.is_in_doubt(model):
                words += " That is in doubt."
            notes.append(Note("info", words))
    return notes


def _how_it_does(run: Published, model: str) -> str:
    if not run.judges:
        return f"gives a tag to {run.value(model, 'tagged_share'):.1%}"
    if not run.value(model, "true_cardinality"):
        return "has no true tags to find"
    if not run.value(model, "tagged_share"):
        return "gives no tags at all"
    recall, precision = (
        _read_share(run, model, name) for name in ("micro_recall", "micro_precision")
    )
    true, given = "true tags", "the tags that it gives"
    if run.config.is_masked:
        true, given = "confirmed tags", "its verified tags"
    words = (
        f"finds {recall.value:.1%} of the {true}{recall.interval}, and {precision.value:.1%} of "
        f"{given} are right{precision.interval}"
    )
    if run.articles_of(model) < _SMALL_SAMPLE and not (recall.interval and precision.interval):
        which = "both" if recall.interval or precision.interval else "either"
        words += f". The articles are too few, or too alike, to give {which} an interval"
    return words


class _Share(NamedTuple):
    value: float
    interval: str  # in words, if it is wide


def _read_share(run: Published, model: str, metric: str) -> _Share:
    value, lower, upper = (run.value(model, metric, name) for name in ("value", "lower", "upper"))
    is_wide = lower is not None and upper - lower > _WIDE
    return _Share(value, f" (95% interval {lower:.1%} to {upper:.1%})" if is_wide else "")
