"""The worst errors, with the columns of `articles` that help an editor to recognise them."""

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import ARTICLES, Config
from tagscore.inputs.inputs import Inputs, articles_column
from tagscore.inputs.rows import FACT, Column, Part, read_part
from tagscore.results.table import TABLES
from tagscore.shards.groups import filled


def example_parts(config: Config, inputs: Inputs) -> list[Part]:
    """The files of `articles`, set to read the named columns."""
    if not (config.examples and config.examples.columns):
        return []
    source, parts = inputs.sources[ARTICLES], []
    for part in filled(source):
        parts.append(part.only("article_id"))
        for name in config.examples.columns:
            if (found := articles_column(source, part, name)) is None:
                raise InputError(
                    f'examples.columns: {part.shown} has no column "{name}" '
                    f"(it has {some(source.columns[part.shown], 12)}). Name one of those."
                )
            shown = f"article_{name}" if name.lower() in TABLES["examples"].columns else name
            parts[-1].columns[FACT + shown] = Column(name=found)
    return parts


def look_up_examples(examples: pl.LazyFrame, parts: list[Part]) -> pl.LazyFrame:
    if not parts:
        return examples
    ids = examples.select("article_id").unique().collect()
    found = pl.concat(
        batch.join(ids, on="article_id", how="semi") for part in parts for batch in read_part(part)
    )
    found = found.group_by("article_id").min().rename(lambda name: name.removeprefix(FACT))
    return examples.join(found.lazy(), on="article_id", how="left", maintain_order="left")
