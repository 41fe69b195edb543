"""Checks of the tags that a mask drops, in a whole run and where a gate or comparison looks."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tagscore.configs.model import Config
from tagscore.inputs.inputs import Inputs
from tagscore.metrics.metric import GROUP, estimated
from tagscore.results.checks.finding import Finding
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.table import derived_from
from tagscore.results.words import count, percent
from tagscore.states.catalog import VERIFIED
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Totals

UNVERIFIED_TAGS = "unverified_tags"
_NEGLIGIBLE = 0.01  # of a model's tags
_ROUNDING = 12  # digits


class _Tags(NamedTuple):
    """A model's weighted counts, under a mask."""

    tp: float
    errors: float
    verified: float
    unverified: float

    @classmethod
    def of(cls, totals: Totals, model: str) -> "_Tags":
        counts = totals.topic_counts[model].select(
            estimated("tp").sum(), (estimated("fp") + estimated("fn")).sum()
        )
        tags = totals.verified[model].select(
            estimated("verified_tags").sum(), estimated("unverified_tags").sum()
        )
        return cls(*counts.row(), *tags.row())

    def f1(self, right: float = 0, wrong: float = 0) -> float:
        """With that many more right tags and errors."""
        hits = 2 * (self.tp + right)
        return hits / (hits + self.errors + wrong or 1)

    def may_swap_places(self, rival: "_Tags") -> bool:
        """Whether the unverified tags that the rival cannot share may reverse their order."""
        own = self.unverified - rival.unverified
        lead = round(self.f1() - rival.f1(), _ROUNDING)
        if own <= _NEGLIGIBLE * (self.verified + self.unverified) or not lead:
            return False
        if lead > 0:
            return self.f1(wrong=own) < rival.f1()
        return self.f1(right=own) > rival.f1(wrong=own)


@derived_from(Config, Inputs, Sums)
def _unverified_tags(config: Config, inputs: Inputs, sums: Sums) -> Iterator[Finding]:
    totals = sums.totals
    for model, verified in totals.verified.items():
        tags = _Tags.of(totals, model)
        if not tags.unverified:
            continue
        share = round(tags.unverified / (tags.verified + tags.unverified), _ROUNDING)
        words = (
            f"Truth says nothing of {count(int(verified['unverified_tags'].sum()), 'tag')} of "
            f"{model} ({percent(share)}), which every number leaves out."
        )
        if rival := _rival_that_they_decide(config, sums, model):
            words += f" They can decide whether it beats {rival}."
            share = 1  # of the verdict, however few they are
        words += " `tagscore audit --unverified` lists them for editors."
        judged = totals.tallies.judged(inputs.calendar.judged_for(model))
        if judged.total(model, "labelled_articles") < judged.total(model, "articles") / 2:
            words += " If editors check only a sample of the articles, set `population: truth`."
        yield Finding(model, UNVERIFIED_TAGS, words, share)


def _rival_that_they_decide(config: Config, sums: Sums, model: str) -> str | None:
    for rival in config.predictions:
        if {model, rival} in config.model_pairs:
            shared = sums.shared_by(model, rival).totals
            if _Tags.of(shared, model).may_swap_places(_Tags.of(shared, rival)):
                return rival
    return None


def unverified_places(config: Config, sums: Sums, topic: str | None = None) -> pl.DataFrame:
    """Where the doubt holds, whatever it does of the whole run: model, slice, slice_value, share.

    A new fault is just what nobody has verified yet, and is little of an archive.
    """
    rows = sums.rows(VERIFIED)
    if rows is None or UNVERIFIED_TAGS in config.accept_findings:
        return pl.DataFrame(schema=dict.fromkeys(GROUP, pl.String) | {"share": pl.Float64})
    if topic is not None:
        rows = rows.filter(topic=config.rename(topic))
    verified, unverified = (estimated(name).sum() for name in ("verified_tags", "unverified_tags"))
    shares = rows.group_by(GROUP).agg(share=(unverified / (verified + unverified)).round(_ROUNDING))
    return shares.filter(pl.col("share").fill_nan(0) > LARGE_SHARE).collect()


CHECKS = (_unverified_tags,)
