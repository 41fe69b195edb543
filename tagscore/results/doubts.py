"""The models whose numbers rest on absent rows. They get no verdict and no advice in words."""

from typing import NamedTuple

from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.arrivals import empty_partitions
from tagscore.inputs.days import Days
from tagscore.inputs.files import partition_name
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.sources import Source
from tagscore.results.gaps import MOST_SHARE, Gap, gaps_by_model
from tagscore.results.table import derived_from
from tagscore.states.tallies import Tallies
from tagscore.states.totals import Totals


class Unlabelled(NamedTuple):
    """Judged articles without a row in truth, where nothing says that they have no topics."""

    articles: int
    of: int  # all that are judged on those days

    @classmethod
    def on(cls, days: Days, config: Config, tallies: Tallies) -> "Unlabelled":
        judged = tallies.judged(days)
        if config.truth is None or config.population != "union":
            return cls(0, judged.articles)
        return cls(judged.articles - judged.total(TRUTH, "articles"), judged.articles)

    @property
    def are_most(self) -> bool:
        return self.articles > self.of / 2


def _is_much_empty(source: Source, config: Config, days: Days) -> bool:
    partitions = {partition_name(file.partition) for file in source.files}
    return len(empty_partitions(source, config.dates, days)) > MOST_SHARE * len(partitions)


@derived_from(Config, Inputs, Totals, gaps_by_model)
def doubts_by_model(
    config: Config, inputs: Inputs, totals: Totals, gaps: dict[str, Gap]
) -> dict[str, str]:
    """The code of the finding that casts the doubt."""
    doubts = dict.fromkeys(gaps, "partial_model")
    for model in config.predictions:
        sources = [inputs.sources[name] for name in (model, TRUTH) if name in inputs.sources]
        if any(_is_much_empty(each, config, inputs.calendar.judged_for(model)) for each in sources):
            doubts[model] = "empty_file"
        spans = inputs.calendar.judged, inputs.calendar.judged_for(model)
        if any(Unlabelled.on(days, config, totals.tallies).are_most for days in spans):
            doubts.setdefault(model, "unlabelled_articles")
    return doubts
