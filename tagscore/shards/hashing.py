"""The hash that orders articles and finds those that lie in two places. It never equates ids."""

import polars as pl


def hash_ids(ids: pl.Series) -> pl.Series:
    return ids.hash().alias("hash")
