"""Which partitions and days belong to a run."""

from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.inputs.discover.listing import find_files
from tests.support import FIRST_DAY, codes, evaluate_quickly, pairs


def test_a_partition_without_its_marker_is_not_ready(archive):
    first, second, _ = sorted(Path(archive["predictions"]).iterdir())
    for folder in (first, second):
        (folder / "_SUCCESS").touch()
    archive["predictions"] = {"path": archive["predictions"], "marker": "_SUCCESS"}
    assert "model lacks date=2026-03-03" in codes(evaluate(**archive))["missing_partition"]
    with pytest.raises(InputError, match="model lacks date=2026-03-03"):
        evaluate(**archive, missing_partitions="error")


def test_an_outer_marker_does_not_vouch_for_a_partition_whose_siblings_have_their_own(tmp_path):
    for name in ["y=1/d=1/a", "y=1/d=2/a", "y=2/d=1/a", "y=3/d=1/a"]:
        pairs("1 a").write_parquet(tmp_path / name, mkdir=True)
    for folder in ["y=1", "y=1/d=1", "y=2"]:
        (tmp_path / folder / "_SUCCESS").touch()
    waiting = find_files("truth", str(tmp_path), "_SUCCESS").waiting
    assert [file.partition for file in waiting] == [{"y": "1", "d": "2"}, {"y": "3", "d": "1"}]


def test_dates_select_articles_and_recent_counts_back_from_the_lagged_end():
    days = [FIRST_DAY + timedelta(days=number) for number in range(10)]
    report = evaluate_quickly(
        truth=pairs("1 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame({"article_id": range(10), "date": days}),
        dates={"recent": [1, 3], "lag_days": 2, "since": days[1]},
        as_of=days[8],
    )
    sizes = dict(report.metrics.select("slice_value", "articles").rows())
    assert sizes == {"all": 6, "last_1d": 1, "last_3d": 3}
