"""Checks of whether the inputs spell their topics alike, and as `topics` does."""

from collections.abc import Iterator

import polars as pl

from tagscore.configs.errors import some
from tagscore.configs.model import TRUTH, Config, config_key
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.side_tables.vocabulary import loosely
from tagscore.inputs.suspicions import NULLS, plain_spelling
from tagscore.metrics.metric import fp, tp
from tagscore.results.checks.finding import Finding, model_of
from tagscore.results.checks.kinds import LARGE_SHARE
from tagscore.results.table import derived_from
from tagscore.results.words import count, percent
from tagscore.states.catalog import UNLISTED_TAGS
from tagscore.states.merge.run import Sums
from tagscore.states.merge.totals import Totals

# One row per topic that the source gives to any article, the commonest first: topic, tags, and
# is_listed, which says whether the config's `topics` has it.
TagsBySource = dict[str, pl.DataFrame]

_MOST_FOREIGN = 0.9  # of a model's tags
_IS_UNLISTED = ~pl.col("is_listed")


@derived_from(Config, Sums)
def tags_by_source(config: Config, sums: Sums) -> TagsBySource:
    """With the topics that are ignored or made up."""
    totals, unlisted, by_source = sums.totals, sums.by_source(UNLISTED_TAGS), {}
    for source in config.tag_sources:
        if source == TRUTH:
            rows = totals.true_tags.select("topic", tags="articles")
        else:
            rows = totals.topic_counts[source].select("topic", tags=tp + fp)
        rows = rows.with_columns(is_listed=config.topics is not None)
        if source in unlisted:
            rows = rows.vstack(unlisted[source].select("topic", "tags", is_listed=False).collect())
        by_source[source] = rows.filter(pl.col("tags") > 0).sort(-pl.col("tags"), "topic")
    return by_source


def _share(part: pl.DataFrame, tags: pl.DataFrame) -> float:
    return int(part["tags"].sum()) / max(1, int(tags["tags"].sum()))


@derived_from(Config, Inputs, tags_by_source)
def _few_shared_topics(
    config: Config, inputs: Inputs, by_source: TagsBySource
) -> Iterator[Finding]:
    for source, tags in by_source.items():
        words = _spells_names(source, tags, inputs)
        if not words and source != TRUTH and TRUTH in by_source:
            words = _has_other_topics(source, tags, by_source[TRUTH])
        if words:
            yield Finding(model_of(config, source), "few_shared_topics", words)


def _spells_names(source: str, tags: pl.DataFrame, inputs: Inputs) -> str | None:
    if inputs.vocabulary is None:
        return None
    unlisted = tags.filter(_IS_UNLISTED)
    spellings = inputs.vocabulary.spellings.unique("spelling", keep="first", maintain_order=True)
    named = unlisted.with_columns(spelling=loosely(unlisted["topic"])).join(
        spellings.rename({"topic": "meant"}), on="spelling", maintain_order="left"
    )
    if _share(named, tags) <= LARGE_SHARE:
        return None
    return (
        f"{percent(_share(named, tags))} of the tags in {source} are not in `topics`, but spell "
        "one "
        f'of them, as "{named["topic"][0]}" does "{named["meant"][0]}". If those are meant, set '
        f"`{config_key(source)}.match: name`."
    )


def _has_other_topics(model: str, tags: pl.DataFrame, true: pl.DataFrame) -> str | None:
    """A model may well know far more topics than truth, if it knows truth's too.

    One that gives a single topic is only wrong.
    """
    foreign, lacked = (
        tags.join(true, on="topic", how="anti"),
        true.join(tags, on="topic", how="anti"),
    )
    if tags.height < 2 or _share(foreign, tags) <= _MOST_FOREIGN or _share(lacked, true) <= 0.5:
        return None
    own, truths = (rows.sort(-pl.col("tags"), "topic")["topic"][0] for rows in (foreign, lacked))
    return (
        f"{percent(_share(foreign, tags))} of the tags in {model} have topics that truth never "
        "has. "
        f'It has topics like "{own}", and truth like "{truths}". Map them with `aliases`; or for '
        f"names, list the topics with theirs in `topics`, and set `{config_key(model)}.match: "
        "name`."
    )


@derived_from(Config, tags_by_source)
def _nulls_as_topics(config: Config, by_source: TagsBySource) -> Iterator[Finding]:
    if config.topics and config.unknown_topics == "ignore":
        return
    for source, tags in by_source.items():
        nulls = tags.filter(_IS_UNLISTED, pl.col("topic").is_in(NULLS))
        if nulls.height:
            texts = ", ".join(f'"{topic}"' for topic in nulls["topic"])
            yield Finding(
                model_of(config, source),
                "null_as_topic",
                f"{source} has {count(int(nulls['tags'].sum()), 'tag')} with the topic {texts}. If "
                f"that means no topic, set `{config_key(source)}.no_topic: [{texts}]`.",
                _share(nulls, tags),
            )


def alike(texts: pl.Series, plain: pl.Series) -> list[str]:
    """In words, each set of texts that have the same plain form."""
    rows = pl.DataFrame({"text": texts, "plain": plain}).filter(pl.col("plain").is_duplicated())
    groups = rows.group_by("plain", maintain_order=True).all()["text"].to_list()
    return [" and ".join(map(repr, group)) for group in groups]


@derived_from(Config, Totals, tags_by_source)
def _near_duplicates(config: Config, totals: Totals, by_source: TagsBySource) -> Iterator[Finding]:
    """Topics that the config lists are meant to differ, as the codes 250.0 and 250.00 do.

    So are 0389 and 389, if one input has both.
    """
    own = [tags["topic"] for tags in by_source.values()]
    topics = pl.concat([totals.vocabulary["topic"], *own]).unique().sort()

    def without_zeros(texts: pl.Series) -> pl.Series:
        return plain_spelling(texts).str.replace(r"^0+(\d)", "$1")

    repeated = pl.concat([each.filter(each.is_duplicated()) for each in map(without_zeros, own)])
    short = without_zeros(topics)
    plain = plain_spelling(topics).zip_with(short.is_in(repeated.implode()), short)
    is_wanted = pl.repeat(True, len(topics), eager=True)
    if config.topics:
        is_listed = topics.is_in(totals.vocabulary["topic"].implode())
        is_wanted = plain.is_in(plain.filter(is_listed).implode()) & plain.is_in(
            plain.filter(~is_listed).implode()
        )
    if groups := alike(topics.filter(is_wanted), plain.filter(is_wanted)):
        remedy = "Merge them with `aliases`. If they do differ, list all topics in `topics`."
        if config.topics:
            remedy = "Merge them with `aliases`, or set `match: name` in the input that has them."
        yield Finding(
            None,
            "near_duplicate_topics",
            "These topics differ only in case, spaces or form, and count as different: "
            f"{some(groups, 3)}. {remedy}",
        )


@derived_from(Config, tags_by_source)
def _made_up_topics(config: Config, by_source: TagsBySource) -> Iterator[Finding]:
    for model in config.predictions if config.unknown_topics == "invented" else ():
        made_up = by_source[model].filter(_IS_UNLISTED)
        if made_up.height:
            yield Finding(
                model,
                "made_up_topics",
                f"{percent(_share(made_up, by_source[model]))} of the tags in {model} have a topic "
                f"that `topics` does not list, and count as invented: {some(made_up['topic'], 3)}.",
            )


CHECKS = (_few_shared_topics, _nulls_as_topics, _near_duplicates, _made_up_topics)
