"""Tells a copy of a model's rows from a second run of it, by how an article's pairs repeat.

A copy repeats every pair of an article equally often, and with the same score. Two runs have some
pairs in common and others not, or give one pair two scores.
"""

import numpy as np
import numpy.typing as npt
import polars as pl

from tagscore.matching.lists import Flags
from tagscore.matching.numbering import Rows

# How an article's rows repeat. One topic without a score looks the same either way.
NO_REPEATS, COPIED, AMBIGUOUS, DISAGREEING = range(4)

_ROWS_AT_A_TIME = 200_000
_SAME_SCORE = 1e-3  # relative; a copy may have been saved with fewer digits


def classify_repeats(rows: Rows, known_topics: int, has_repeats: Flags) -> npt.NDArray[np.uint8]:
    """For each article, how its rows of known topics repeat, before any aliases."""
    kinds = np.full(len(has_repeats), NO_REPEATS, np.uint8)
    if not has_repeats.any():
        return kinds
    topic = rows.topic if rows.topic_before_aliases is None else rows.topic_before_aliases
    table = pl.DataFrame({"article": rows.article, "topic": topic})
    table = table.with_columns(score=rows.score if len(rows.score) else 1.0)
    is_wanted = pl.Series(has_repeats[rows.article] & (rows.topic < known_topics))
    parts = 1 + int(is_wanted.sum()) // _ROWS_AT_A_TIME
    for part in range(parts):
        found = _classify(table.filter(is_wanted, pl.col("article") % parts == part))
        kinds[found["article"].to_numpy()] = found["kind"].to_numpy()
    return kinds


def _classify(rows: pl.DataFrame) -> pl.DataFrame:
    """One row per article: article, kind."""
    times, lowest, highest = pl.col("times"), pl.col("lowest"), pl.col("highest")
    pairs = rows.group_by("article", "topic").agg(
        times=pl.len(), lowest=pl.min("score"), highest=pl.max("score")
    )
    has_two_scores = (~lowest.is_close(highest, rel_tol=_SAME_SCORE)).any()
    has_telling_scores = lowest.min() < highest.max()  # which another run would not have matched
    # Hard labels are often exported with a score of 1, and rows without scores have it here.
    is_one_bare_topic = (pl.len() == 1) & (lowest.first() == 1)
    kind = (
        pl.when(times.max() == 1)
        .then(NO_REPEATS)
        .when(has_two_scores | ((times.min() < times.max()) & ~has_telling_scores))
        .then(DISAGREEING)
        .when(is_one_bare_topic)
        .then(AMBIGUOUS)
        .otherwise(COPIED)
    )
    return pairs.group_by("article").agg(kind=kind)
