"""A merge that is cut up to fit in memory gives the numbers of one that is not."""

import subprocess
import sys
from collections import Counter
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tagscore import evaluate
from tagscore.matching.lists import Lists
from tagscore.metrics.traits import Variety
from tagscore.shards import hashing
from tagscore.sql.database import Stream, connect
from tagscore.states.custom.variety import Piles
from tagscore.states.store import sum_files
from tests.support import FIRST_DAY, Tags, assert_same_numbers


def test_slices_add_up_range_by_range_and_scores_in_rounds(tmp_path, set_sizes, monkeypatch):
    tags = Tags.random(0, articles=120, days=5)
    sources = ["", "Zeit", "all", "ärger", "b", "c", None, "\N{NEWSPAPER}"]
    tags.articles = tags.articles.with_columns(source=pl.Series(sources * 15))
    settings = tags.write(tmp_path) | {
        "slices": ["source", "desk"],
        "dates": {"recent": [1]},
        "as_of": FIRST_DAY + timedelta(days=4),
    }
    whole = evaluate(**settings)

    set_sizes(group_rows=1, block_shards=2, unfolded_days=0, per_score_file=10**12)
    monkeypatch.setattr(sum_files, "_RANGE_ROWS_PER_FILE", 8)
    cut_up = evaluate(**settings)
    assert_same_numbers(cut_up, whole)
    assert cut_up.topic_metrics["slice_value"].equals(whole.topic_metrics["slice_value"])


@pytest.mark.parametrize("width", [np.uint8, np.uint16, np.uint32])
@pytest.mark.parametrize("kept_bits", [2**64 - 1, 0x1_0000_0003], ids=["usual", "colliding"])
def test_labelsets_are_counted_across_piles(kept_bits, width, tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "KEPT_BITS", kept_bits)
    random = np.random.default_rng(0)
    topics = [*range(9), np.iinfo(width).max]
    sizes = random.integers(1, len(topics) + 1, size=900)
    sets = [tuple(sorted(random.choice(topics, size, replace=False))) for size in sizes]
    piles = Piles(tmp_path, len(sets), size=0, memory=10_000)
    for of_shard in (sets[:500], [], sets[500:]):
        members = np.array([topic for each in of_shard for topic in each], width)
        piles.add(Lists.of(np.array([len(each) for each in of_shard], np.uint32)), members)

    counts = list(Counter(sets).values())
    assert piles.variety() == Variety(len(counts), counts.count(1), max(counts))
    assert len(list(tmp_path.iterdir())) > 2


def test_a_file_that_fails_while_it_is_added_up_is_a_fault_of_storage(tmp_path):
    names = pl.DataFrame({"topic": ["a"]}).to_arrow()

    def batches():
        yield from names.to_batches()
        raise FileNotFoundError(2, "It is gone")

    with (
        connect(10**8, 1, tmp_path) as database,
        database.using(names=Stream(names.schema, batches)),
        pytest.raises(OSError, match="It is gone"),
    ):
        database.read("merge/names")


def test_a_usual_run_spares_itself_the_import_of_pandas(tmp_path):
    code = """
import sys, polars, tagscore
polars.DataFrame({"article_id": ["1", "2"], "topic": ["a", "b"]}).write_parquet("pairs.parquet")
tagscore.evaluate(truth="pairs.parquet", predictions="pairs.parquet")
print("pandas" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"
