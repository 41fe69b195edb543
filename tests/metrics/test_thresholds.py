import re

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

from tests.support import (
    DATA,
    QUICK,
    Tags,
    codes,
    command,
    evaluate_quickly,
    needs_data,
    pairs,
    write_config,
    write_days,
)


def calibrated(seed):
    """Scores that are true chances, for which 0.5 makes the fewest errors."""
    tags, random = Tags.random(seed, articles=3000), np.random.default_rng(seed)
    tags.scores = random.beta(0.3, 0.8, tags.truth.shape)
    tags.truth = random.random(tags.truth.shape) < tags.scores
    return tags


def test_the_best_threshold_draws_no_advice():
    report = evaluate_quickly(**calibrated(0).tables, costs={}, ranking=True)
    assert "better_threshold" not in codes(report)


def test_advice_follows_the_costs_and_can_be_handed_back():
    tables, costs = calibrated(0).tables, {"invented": 1, "missed": 9}
    before = evaluate_quickly(**tables, costs=costs, ranking=True)
    advised = before.thresholds.filter(pl.col("topic").is_null())["threshold"].item()
    assert advised == pytest.approx(1 / (1 + 9), abs=0.04)
    assert f"threshold: {advised}" in codes(before)["better_threshold"]
    assert re.search("Precision falls .* and recall rises", codes(before)["better_threshold"])

    tables["predictions"] = {"path": tables["predictions"], "thresholds": before.thresholds}
    after = evaluate_quickly(**tables, costs=costs, ranking=True)
    assert after.value("cost_per_article") < before.value("cost_per_article")
    assert "better_threshold" not in codes(after)


def test_advice_at_the_lowest_exported_score_says_so():
    tags = calibrated(0)
    tags.scores[tags.scores < 0.3] = np.nan
    found = codes(evaluate_quickly(**tags.tables, costs={"missed": 9}, ranking=True))
    assert "cut off at a score of 0.3" in found["better_threshold"]


def test_logits_need_a_grid_of_their_own():
    tables = {"truth": pairs("1 a"), "predictions": pairs("1 a 2.5", "1 b -3")}
    assert "scores_outside_grid" in codes(evaluate_quickly(**tables, ranking=True))
    report = evaluate_quickly(**tables, ranking={"grid": [-4, 0]})
    assert "scores_outside_grid" not in codes(report)
    assert report.threshold_curve.filter(topic="b")["fp"].to_list() == [1, 0]


@needs_data
def test_on_reuters_logistic_is_told_to_lower_its_threshold():
    paths = {name: DATA / "reuters" / name for name in ("truth", "articles", "logistic")}
    report = evaluate_quickly(predictions=paths.pop("logistic"), **paths, ranking=True)
    overall = report.thresholds.row(0, named=True)
    assert report.value("micro_f1") == pytest.approx(0.835, abs=0.001)
    assert 0.1 <= overall["threshold"] <= 0.3
    assert overall["held_out_global"] > overall["held_out_present"] + 0.02


def test_top_k_gets_only_global_advice():
    tables = calibrated(0).tables
    advice = evaluate_quickly(
        **tables | {"predictions": {"path": tables["predictions"], "top_k": 1}}, ranking=True
    )
    assert advice.thresholds["threshold"].n_unique() == 1
    assert advice.thresholds["tuned_threshold"].is_null().all()


def test_the_verdict_says_when_thresholds_decide_on_the_days_that_both_cover(tmp_path):
    tags = calibrated(0)
    plain = tags.scores + np.random.default_rng(1).normal(0, 0.25, tags.scores.shape) >= 0.5
    write_days(tags.pairs(plain).drop("score"), tmp_path / "plain")
    settings = tags.write(tmp_path) | {"dates": {}, "report": False, "costs": None}
    settings |= QUICK | {"ranking": True}
    settings["predictions"] = {
        "scored": {"path": "predictions", "threshold": 0.9},
        "plain": {"path": "plain", "since": "2026-03-02"},
    }
    config = write_config(tmp_path, **settings)
    shown = " ".join(command("evaluate", config, "--no-prefect").stdout.split())
    assert re.search("plain has a higher .* But thresholds decide it: .* scored is ahead", shown)

    def published(table):
        return pl.read_parquet(tmp_path / f"reports/latest/{table}.parquet")

    articles = tags.articles  # noqa: F841, for DuckDB
    is_judge = "md5_number_lower(article_id) % 2 = 1 and date >= '2026-03-02'"
    held_out = duckdb.sql(f"select {is_judge} from articles").pl().to_series().to_numpy()
    advised = tags.scores >= published("thresholds")["threshold"].to_numpy()[1:]
    values = [
        f1_score(tags.truth[held_out], p[held_out], average="micro") for p in (plain, advised)
    ]
    found = published("comparisons").drop_nulls("advised_difference")
    assert found["advised_difference"].item() == pytest.approx(values[0] - values[1])
    assert published("findings").filter(code="thresholds_decide")["model"].item() == "scored"


def test_a_model_that_is_advised_no_change_is_compared_as_it_is():
    """No point of the grid parts its true tags from its false ones, as its own threshold does."""
    truth = pairs(*(f"{article} a" for article in range(200)))
    scores = pairs(*(f"{n} {row}" for n in range(200) for row in ("a 0.999", "b 0.992")))
    models = {"plain": truth, "scored": {"path": scores, "threshold": 0.995}}
    report = evaluate_quickly(truth=truth, predictions=models, ranking=True)
    assert report.comparisons["advised_difference"].drop_nulls().to_list() == [0]
