"""Pairs each missed topic of an article with each invented one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tagscore.shards.cells import Cells
from tagscore.shards.hashing import Numbers
from tagscore.shards.lists import Flags, Lists

MOST_CONFUSED = 20  # of an article's missed topics, and of its invented ones
_PAIRS_AT_A_TIME = 400_000


def pair_errors(cells: Cells, is_predicted: Flags) -> Iterator[pl.DataFrame]:
    """One row per pair: article, missed, invented. They may far outnumber the cells, so they come
    in one part or more."""
    article, missed = _first_few(cells, cells.is_true & ~is_predicted)
    inventing, invented = _first_few(cells, is_predicted & ~cells.is_true)
    partners = Lists.of(np.bincount(inventing, minlength=len(cells.lists.starts) - 1))

    pair_counts = partners.sizes.take(article)
    part = pair_counts.cumsum(dtype=np.int64) // _PAIRS_AT_A_TIME
    for rows in np.split(np.arange(len(article)), np.flatnonzero(np.diff(part)) + 1):
        counts = pair_counts.take(rows)
        pair_article = article.take(rows).repeat(counts)
        partner = partners.starts.take(pair_article) + Lists.of(counts).places() - 1
        yield pl.DataFrame(
            {
                "article": pair_article,
                "missed": missed.take(rows).repeat(counts),
                "invented": invented.take(partner),
            }
        )


def _first_few(cells: Cells, is_chosen: Flags) -> tuple[Numbers, Numbers]:
    """The articles and topics of each article's first few chosen cells."""
    rows = np.flatnonzero(is_chosen)
    article = cells.article.take(rows)
    is_early = np.ones(len(rows), np.bool_)
    is_early[MOST_CONFUSED:] = article[MOST_CONFUSED:] != article[:-MOST_CONFUSED]
    return article[is_early], cells.topic.take(rows[is_early])
