import polars as pl
import pytest

from tests.support import evaluate_quickly, pairs


def test_a_bin_takes_its_lower_edge_in_the_files_own_width_and_logits_have_none():
    scores = pairs("1 a 0.7", "2 a 0.75", "3 a 1", "3 b 0").cast({"score": pl.Float32})
    articles = pl.DataFrame({"article_id": [1, 2, 3], "w": [3, 1, 1]})
    report = evaluate_quickly(
        truth=pairs("1 a", "2 b", "3 a"),
        predictions={"chances": scores, "logits": pairs("1 a 0.7", "2 a 2.5")},
        articles={"path": articles, "weight": "w"},
        gates=[{"metric": "brier_score", "model": "logits", "max": 1}],
        ranking=True,
    )
    assert report.calibration["model"].to_list() == ["chances"] * 10
    filled = report.calibration.filter(pl.col("tags") > 0).drop("run_id", "name", "as_of", "model")
    assert filled.rows() == [
        (1, 0, 0.1, 1, 0, 0),
        (8, 0.7, 0.8, 2, pytest.approx(2.85 / 4), 3 / 4),
        (10, 0.9, 1, 1, 1, 1),
    ]
    assert report.value("calibration_error", "chances") == pytest.approx(0.15 / 6, abs=1e-7)
    assert report.value("brier_score", "chances") == pytest.approx((3 * 0.09 + 0.75**2 + 1) / 10)
    assert report.value("brier_score", "logits") is None
    assert "needs scores that all lie from 0 to 1" in report.gates["message"].item()
