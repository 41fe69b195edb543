"""What a user would write instead: `python peers.py NAME FOLDER` prints tp, fp, fn and exact."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

FLOOR = "select sum(hash(article_id, topic)) from read_parquet($files, hive_partitioning = false)"
ONE_QUERY = """
with truth as (select distinct article_id, topic, true as is_true from read_parquet($truth)),
model as (select distinct article_id, topic, true as is_predicted from read_parquet($predicted)),
cells as materialized (from truth full outer join model using (article_id, topic)),
by_topic as (
    select
        count(*) filter (is_true and is_predicted) as tp,
        count(*) filter (is_true is null) as fp,
        count(*) filter (is_predicted is null) as fn
    from cells group by topic
),
by_article as (
    select count(*) filter (is_true is null or is_predicted is null) as errors
    from cells group by article_id
)
select sum(tp), sum(fp), sum(fn), (select count(*) from by_article where errors = 0) from by_topic
"""


def _duckdb(sql: str, **values: Any) -> Any:
    import duckdb

    duckdb.execute("set enable_progress_bar = false")
    return duckdb.sql(sql, params=values).fetchall()[0]


def floor(truth: str, predicted: str) -> Any:
    return _duckdb(FLOOR, files=[truth, predicted])


def one_query(truth: str, predicted: str) -> Any:
    return _duckdb(ONE_QUERY, truth=truth, predicted=predicted)


def polars_loop(truth: str, predicted: str) -> Any:
    """Two partitions at a time. It trusts them to have whole articles, and hashes to differ."""
    import polars as pl

    sides = pl.col("sides")  # a bit for each that has the cell

    def cells_of(folder: Path, bit: int) -> Any:
        rows = pl.scan_parquet(folder, hive_partitioning=False)
        return rows.select(pl.col("article_id", "topic").hash(), sides=pl.lit(bit, pl.UInt8))

    def count(folders: tuple[Path, Path]) -> Any:
        rows = pl.concat([cells_of(folders[0], 1), cells_of(folders[1], 2)])
        cells = rows.group_by("article_id", "topic").agg(sides.bitwise_or()).collect()
        outcomes = {"tp": sides == 3, "fp": sides == 2, "fn": sides == 1}
        by_topic = cells.group_by("topic").agg(
            **{key: is_so.sum() for key, is_so in outcomes.items()}
        )
        exact = cells["article_id"].n_unique() - cells.filter(sides < 3)["article_id"].n_unique()
        return by_topic, exact

    partitions = (sorted(Path(glob.partition("*")[0]).iterdir()) for glob in (truth, predicted))
    with ThreadPoolExecutor(2) as threads:
        counts, exact = zip(*threads.map(count, zip(*partitions, strict=True)), strict=True)
    by_topic = pl.concat(counts).group_by("topic").sum()
    return *by_topic.drop("topic").sum().row(0), sum(exact)


def scikit_learn(truth: str, predicted: str) -> Any:
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_matrix
    from sklearn.metrics import accuracy_score, multilabel_confusion_matrix

    columns = ["article_id", "topic"]
    sides = [
        pd.read_parquet(glob.partition("*")[0], columns=columns) for glob in (truth, predicted)
    ]
    (rows, ids), (places, topics) = (
        pd.concat(side[name] for side in sides).factorize() for name in columns
    )
    y_true, y_pred = (
        csr_matrix(
            (np.ones(len(rows[span]), np.int8), (rows[span], places[span])), (len(ids), len(topics))
        )
        for span in (slice(len(sides[0])), slice(len(sides[0]), None))
    )
    (_, fp), (fn, tp) = multilabel_confusion_matrix(y_true, y_pred).sum(axis=0)
    return tp, fp, fn, int(accuracy_score(y_true, y_pred, normalize=False))


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    function = {peer.__name__: peer for peer in (floor, one_query, polars_loop, scikit_learn)}[name]
    print(*function(f"{folder}/truth/**/*.parquet", f"{folder}/predictions/**/*.parquet"))
