"""The table `shifts`, and the finding that tells its causes."""

from collections.abc import Iterator
from dataclasses import asdict

import polars as pl

from tagscore.configs.model import Config
from tagscore.results import columns
from tagscore.results.checks.finding import Finding
from tagscore.results.columns import DATE, FLAG, NUMBER, TEXT, WHOLE
from tagscore.results.shifts.echoes import separate_echoes
from tagscore.results.shifts.search import Shift, found_shifts
from tagscore.results.shifts.words import describe
from tagscore.results.table import Table, derived_from
from tagscore.results.words import count
from tagscore.states.totals import Totals

_MOST_TOLD = 3


def _list_shifts(config: Config, totals: Totals, found: list[Shift] | None) -> pl.DataFrame | None:
    if not found:
        return None
    topics = pl.LazyFrame({"topic": [shift.topic for shift in found]}, {"topic": TEXT})
    names = dict(totals.with_names(topics).collect().rows())
    rows = []
    for model in config.predictions:
        causes, echoes = separate_echoes([shift for shift in found if shift.model == model])
        rows += [
            asdict(shift)
            | {
                "position": position,
                "message": describe(shift, names[shift.topic], config.weight is not None),
                "is_echo": position > len(causes),
                "topic_name": names[shift.topic],
            }
            for position, shift in enumerate([*causes, *echoes], 1)
        ]
    return pl.DataFrame(rows, infer_schema_length=None)


SHIFTS = Table(
    name="shifts",
    key={
        **columns.MODEL,
        "day": (DATE, "The last judged day; for `tagging`, the last watched one."),
        **columns.SLICE,
        "topic": (TEXT, "Null for all topics at once."),
        "signal": (TEXT, "`precision`, `recall` or `tagging`, which is tags per article."),
    },
    values={
        "value": (NUMBER, "The signal on that day."),
        "usual": (NUMBER, "The signal over the 28 days that end a week earlier."),
        "articles": (WHOLE, "Those of that day and slice value."),
        "strength": (NUMBER, "How far the value is from the usual one, in standard deviations."),
        "position": (WHOLE, "1 for the model's likeliest cause. Echoes come after all causes."),
        "message": (TEXT, "The shift in words."),
        "is_echo": (FLAG, "Whether a shift with a lower `position` explains it."),
        **columns.TOPIC_NAME,
    },
    nullable_keys=("topic",),
    reads=(Config, Totals, found_shifts),
    derive=_list_shifts,
)


@derived_from(SHIFTS)
def shift_findings(shifts: pl.LazyFrame) -> Iterator[Finding]:
    causes = shifts.filter(is_echo=False).group_by("model", maintain_order=True).agg("message")
    for model, messages in causes.collect().rows():
        words = f"{model} has shifted: {' Also, '.join(messages[:_MOST_TOLD])}"
        if untold := len(messages[_MOST_TOLD:]):
            words += f" The table `shifts` has {count(untold, 'more cause')}."
        yield Finding(model, "shift", words)
