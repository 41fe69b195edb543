"""The tables that describe each source's tags, whether they are right or not."""

import polars as pl

from tagscore.configs.model import TRUTH
from tagscore.metrics.traits import Labelsets, dataset_traits
from tagscore.results import columns
from tagscore.results.agreement import Agreement, raters_agreement
from tagscore.results.columns import NUMBER, TEXT, WHOLE
from tagscore.results.table import Table
from tagscore.states.custom.labelsets import LABELSETS
from tagscore.states.merge.totals import Totals


def _describe_sources(
    totals: Totals, labelsets: dict[str, Labelsets], agreement: Agreement | None
) -> pl.DataFrame:
    rows = [
        (source, trait, value)
        for source, sets in labelsets.items()
        if totals.articles_of(source)
        for trait, value in dataset_traits(sets, totals.articles_of(source)).items()
    ]
    if agreement and labelsets:
        rows.append((TRUTH, "agreement", agreement.overall))
    return pl.DataFrame(rows, {"source": TEXT, "trait": TEXT, "value": NUMBER}, orient="row")


TRAITS = Table(
    name="traits",
    key={
        **columns.SOURCE,
        "trait": (TEXT, "A property of the source's tags, such as `cardinality`."),
    },
    values={"value": (NUMBER, "Null if undefined.")},
    reads=(Totals, LABELSETS, raters_agreement),
    derive=_describe_sources,
)


def _describe_topics(
    totals: Totals, labelsets: dict[str, Labelsets], agreement: Agreement | None
) -> pl.LazyFrame | None:
    tables = [
        sets.topics.with_columns(source=pl.lit(source))
        for source, sets in labelsets.items()
        if totals.articles_of(source)
    ]
    if not tables:
        return None
    rows = pl.concat(tables).with_columns(agreement=None)
    if agreement:
        of_truth = agreement.by_topic.with_columns(source=pl.lit(TRUTH))
        rows = rows.drop("agreement").join(
            of_truth, on=["source", "topic"], how="left", maintain_order="left"
        )
    return totals.with_names(rows.lazy())


TOPIC_TRAITS = Table(
    name="topic_traits",
    key=columns.SOURCE | columns.TOPIC,
    values={
        **columns.TOPIC_NAME,
        "articles": (WHOLE, "Articles that the source gives the topic."),
        "irlbl": (NUMBER, "The commonest topic's articles divided by this one's."),
        "scumble": (NUMBER, "Mean SCUMBLE of its articles."),
        "agreement": (NUMBER, "Of truth's raters, as Krippendorff's alpha; null without `rater`."),
    },
    reads=(Totals, LABELSETS, raters_agreement),
    derive=_describe_topics,
)
