"""Whatever happened since the last run, the next one equals the matrix.

The last night also equals a run from scratch, whose kernels are plain Python and not compiled.
Its `details` add up to its numbers.
`pytest tests/flows/test_any_night.py --seeds 300` replays more sequences than the usual few.
"""

import random

import polars as pl
import pytest

from tagscore import InputError, details
from tagscore.runtime import budget, compiling
from tagscore.shards import hashing
from tests.flows.matrix import Matrix
from tests.flows.newsroom import LAYOUTS, Newsroom
from tests.support import assert_same_numbers

NIGHTS = 2
SIZES = [
    {"group_rows": 1},  # a shard a day
    {"group_rows": 300, "small_groups": 2},  # days share shards, and new ones are soon regrouped
    {"group_rows": 600, "per_row": 1_000_000},  # shards split
]


def assert_add_up(found, report):
    true, predicted, weight = pl.col("is_true"), pl.col("is_predicted"), pl.col("weight")
    cells = found.cells.join(found.articles, on=["model", "article_id"]).collect()
    kinds = {"tp": true & predicted, "fp": ~true & predicted, "fn": true & ~predicted}
    for kind, is_so in kinds.items():
        topics = report.topic_metrics.filter(pl.col(kind) > 0, slice="desk")
        key = "model", "slice_value", "topic"
        sums = cells.filter(is_so).group_by("model", "desk", "topic").agg(pl.len(), weight.sum())
        expected = topics.select(*key, kind, f"estimated_{kind}")
        assert {row[:3]: row[3:] for row in sums.rows()} == {
            row[:3]: pytest.approx(row[3:]) for row in expected.rows()
        }
        assert found.articles.select(pl.sum(kind)).collect().item() == topics[kind].sum()
    judged = report.metrics.filter(slice="all", metric="micro_f1").select("model", "articles")
    assert set(found.articles.group_by("model").len().collect().rows()) == set(judged.rows())

    errors = found.articles.select("model", "article_id", errors=pl.col("fp") + pl.col("fn"))
    both = errors.filter(model="old").join(errors.filter(model="new"), on="article_id").collect()
    changes = found.flips.collect()["change"]
    gain = (changes == "fixed").sum() - (changes == "broken").sum()
    assert gain == both["errors"].sum() - both["errors_right"].sum()


@pytest.mark.long
def test_a_night_equals_a_run_from_scratch_and_the_matrix(
    night_seed, tmp_path, set_sizes, monkeypatch
):
    seed = night_seed
    layout, sizes = list(LAYOUTS)[seed % 3], SIZES[(seed + seed // 3) % 3]
    room = Newsroom(
        tmp_path, layout, random.Random(seed).random() < 0.5, seed, days=5, has_votes=True
    )
    room.settings["memory"] = "1GB"
    if seed % 4 == 1:  # 100 articles share 32 hashes, which then no longer order the examples
        monkeypatch.setattr(hashing, "KEPT_BITS", 0xC000_0000_0100_0003)
        room.settings["examples"] = False
    if seed % 3 == 2:
        room.read_the_answers()
        room.name_the_raters()
    set_sizes(**sizes, unfolded_days=0, block_parts=2)
    room.evaluate()
    for night in range(NIGHTS):
        print(night, room.have_a_night())
        matrix = Matrix(room)
        if not matrix.has_articles:
            with pytest.raises(InputError, match="no articles to evaluate"):
                room.evaluate()
            continue
        report = room.evaluate()
        matrix.assert_equals(report)
    if matrix.has_articles:  # from scratch, as a user's tiny run goes
        found = details(**room.settings, as_of=room.as_of, to=tmp_path / "details")
        monkeypatch.setattr(budget, "SIZES", budget.Sizes())
        monkeypatch.setattr(compiling, "plain_items_left", 10**9)
        assert_add_up(found, report)
        fresh = room.evaluate("fresh")
        matrix.assert_equals(fresh)
        assert_same_numbers(
            report, fresh, but_for=["topics_changed", "regrouped"], same_history=False
        )
