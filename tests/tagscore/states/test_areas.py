"""Areas from batches equal scikit-learn's, wherever the batches cut the ties."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from tagscore import evaluate
from tagscore.metrics.ranking import AREAS
from tagscore.states.custom import score_files
from tagscore.states.custom.areas import sum_areas
from tagscore.states.custom.score_files import ScoredCells
from tests.support import Tags, assert_same_numbers


@pytest.mark.parametrize("width", [np.float32, np.float64])
@pytest.mark.parametrize("batch", [1, 7, 1000])
def test_areas_equal_scikit_learns(width, batch):
    random = np.random.default_rng(batch)
    choices = [-np.inf, -2, -0.0, 0.0, 1e-40, *random.normal(size=20), np.inf]
    score = np.sort(random.choice(choices, 300).astype(width))[::-1]
    cells = ScoredCells(random.integers(3, size=300, dtype="u1"), score, random.random(300) < 0.3)
    batches = [cells[start : start + batch] for start in range(0, 300, batch)]
    sums = sum_areas(batches, 3).with_columns(positives="scored_true", negatives="scored_false")
    for topic, areas in enumerate(sums.select(**AREAS).rows()):
        chosen = cells[(cells.topic == topic) | (topic == 3)]
        given = chosen.is_true, chosen.score.clip(-99, 99)
        assert areas == pytest.approx((average_precision_score(*given), roc_auc_score(*given)))
    assert sums.select("lowest_score", "highest_score").row(0) == (-np.inf, np.inf)


def test_scores_merge_from_many_row_groups_of_either_width(tmp_path, daily_shards, monkeypatch):
    tags = Tags.random(0, articles=200)
    tags.scores = (tags.scores * 8).round() / 8  # which both widths hold exactly
    expected = evaluate(**tags.tables)
    inputs = tags.write(tmp_path)
    file = next((tmp_path / "predictions").rglob("*.parquet"))
    pl.read_parquet(file).cast({"score": pl.Float32}).write_parquet(file)
    monkeypatch.setattr(score_files, "GROUP_ROWS", 16)
    monkeypatch.setattr(score_files, "BATCH_ROWS", 40)
    assert_same_numbers(evaluate(**inputs), expected)
