"""What weights must do to every number. test_catalog.py holds them against scikit-learn."""

from dataclasses import replace

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import binomtest

from tagscore import InputError, evaluate
from tagscore.results.catalog import TABLES
from tests.support import (
    FIRST_DAY,
    QUICK,
    Tags,
    assert_same_numbers,
    codes,
    command,
    evaluate_quickly,
    pairs,
    write_config,
)

TAGS = Tags.random(0, articles=400)
WEIGHTS = np.random.default_rng(0).integers(0, 4, 400)
OF_FAULTS = ("shifts", "incidents", "incident_days", "earlier_incidents")
IS_ESTIMATED = pl.selectors.by_name("beyond_noise", require_all=False)
AMOUNTS = ["estimated_tp", "estimated_fp", "estimated_fn", "cost"]  # which scale with the weights
OF_THE_SAMPLE = ["traits", "topic_traits", "confusions", "examples"]
TAKES_NO_WEIGHT = pl.col("metric").is_in(["tagged_share", "predicted_cardinality"])


def with_everything(inputs, gates=()):
    scores = inputs["predictions"]
    return evaluate(
        **inputs | {"predictions": {"old": scores, "new": {"path": scores, "threshold": 0.35}}},
        topics=pl.DataFrame({"topic": [*TAGS.topics, "top"], "parent": ["top"] * 3 + [None] * 4}),
        slices=["desk"],
        dates={"recent": [1]},
        as_of="2026-03-03",
        costs={"missed": 2},
        gates=[
            {"metric": "macro_f1", "slice": "desk", "max_drop": 0.01, "against": "old"},
            {"metric": "recall", "topic": "t00", "min": 0.5},
            *gates,
        ],
    )


@pytest.fixture(scope="module")
def weighted():
    return with_everything(TAGS.weighted(WEIGHTS))


@pytest.fixture(scope="module")
def plain():
    return with_everything(TAGS.tables)


def numbers(report, name):
    """A table's key, and its columns that are no counts of rows."""
    table = TABLES[name]
    floats = [column for column in table.values if table.schema[column] == pl.Float64]
    return getattr(report, name).select(*table.key, *floats).sort(*table.key)


def repeated(tags, times):
    """Each copy gets an id in the same half as its article, so that the advice is comparable."""
    ids = tags.articles.select("article_id", times=times)  # noqa: F841, for DuckDB
    copies = duckdb.sql("""
        select article_id, article_id || '/' || copy as copy_id from ids, range(40) r(copy)
        where md5_number_lower(article_id) % 2 = md5_number_lower(copy_id) % 2
        qualify row_number() over (partition by article_id order by copy) <= times
    """).pl()
    rows = tags.articles.with_row_index().join(copies, on="article_id")
    articles = rows.select("date", "desk", article_id="copy_id")
    chosen = rows["index"].to_numpy()
    return replace(tags, articles=articles, truth=tags.truth[chosen], scores=tags.scores[chosen])


def test_whole_weights_equal_repeated_articles():
    gates = [{"metric": "fn", "topic": "t00", "max": 10}]
    weighted = with_everything(TAGS.weighted(WEIGHTS), gates)
    copied = with_everything(repeated(TAGS, WEIGHTS).tables, gates)
    # Copies are more draws than there were, which intervals and a topic's own threshold go by.
    by_draws = pl.selectors.ends_with("lower", "upper") | pl.selectors.contains("tuned", "safe")
    for name in TABLES.keys() - {"runs", "inputs", "findings", *OF_FAULTS, *OF_THE_SAMPLE}:
        left, right = (numbers(report, name).drop(by_draws) for report in (weighted, copied))
        if name == "timeline":
            left, right = (rows.remove(TAKES_NO_WEIGHT) for rows in (left, right))
        assert left.height, name
        assert_frame_equal(left, right, rel_tol=1e-10, abs_tol=1e-10)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_scaling_all_weights_changes_no_ratio_and_no_interval(scale, weighted):
    plain, scaled = weighted, with_everything(TAGS.weighted(WEIGHTS * scale))
    assert plain.comparisons["lower"].is_not_null().any()
    for name in TABLES.keys() - {"runs", "inputs"}:
        amounts = pl.selectors.by_name(AMOUNTS, require_all=False)
        expected = numbers(plain, name)
        found = numbers(scaled, name).with_columns(amounts / scale)
        assert_frame_equal(found, expected, rel_tol=1e-9, abs_tol=1e-9)
    assert codes(scaled) == codes(plain)


def test_weights_of_one_equal_none(plain):
    assert_same_numbers(with_everything(TAGS.weighted([1] * 400)), plain)


def test_traits_confusions_examples_and_whole_numbers_describe_the_sample(weighted, plain):
    for name in [*OF_THE_SAMPLE, "metrics", "topic_metrics", "threshold_curve", "comparisons"]:
        kinds = pl.all() if name in OF_THE_SAMPLE else ~(pl.selectors.float() | IS_ESTIMATED)
        left, right = (
            getattr(each, name).drop("run_id").select(kinds) for each in (weighted, plain)
        )
        assert_frame_equal(left, right, check_row_order=False)
    about = weighted.runs.select("articles", "weighted", "estimated_articles").row(0)
    assert about == (400, True, WEIGHTS.sum())


def test_a_topics_bounds_go_by_the_effective_size():
    """Ten weights of 4 and forty of 1 are worth 80^2 / 200 = 32 draws, and half are found."""
    truth = [{"a"}] * 50
    predictions = [{"a"}] * 10 + [set()] * 40
    report = evaluate_quickly(
        truth=truth, predictions=predictions, sample_weight=[4] * 10 + [1] * 40
    )
    bounds = report.topic_metrics.select("recall_lower", "recall_upper").row(0)
    assert bounds == pytest.approx(tuple(binomtest(16, 32).proportion_ci(method="wilson")))


def test_a_few_heavy_articles_get_no_interval():
    report = evaluate(**TAGS.weighted([1000] * 5 + [1] * 395))
    assert report.metrics["lower"].is_null().all()


def test_a_slice_value_without_weight_has_no_values():
    report = evaluate(**TAGS.weighted(TAGS.articles["desk"] == "city"), slices=["desk"])
    assert report.metrics.filter(slice_value="sport")["value"].is_null().all()
    assert report.metrics.filter(slice_value="city")["value"].is_not_null().all()


def test_a_topic_on_every_article_has_no_roc_auc_whatever_rounding_does():
    weights, scores = np.random.default_rng(1).random((2, 300))
    report = evaluate(truth=np.ones((300, 1)), predictions=scores[:, None], sample_weight=weights)
    assert report.topic_metrics.select("average_precision", "roc_auc").row(0) == (
        pytest.approx(1),
        None,
    )


def audit(tmp_path, weights, **settings):
    """Of two articles a day apart."""
    rows = [f"a{number},2026-03-0{number},{weight}" for number, weight in enumerate(weights, 1)]
    (tmp_path / "articles.csv").write_text("\n".join(["article_id,date,stands_for", *rows]))
    for name in ("truth", "predictions"):
        pairs("a1 x", "a2 x").write_parquet(tmp_path / f"{name}.parquet")
    articles = {"path": "articles.csv", "weight": "stands_for"}
    inputs = {"truth": "truth.parquet", "predictions": "predictions.parquet", "articles": articles}
    return write_config(tmp_path, **inputs | settings, **QUICK, report=False)


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        (["1", ""], '"stands_for" of the article "a2" is missing'),
        (["1", "-2"], '"stands_for" of the article "a2" is -2.0'),
        (["inf", "nan"], 'article "a1" is inf (2 judged articles'),
        (["1", "1e60"], 'article "a2" is 1e+60'),
        (["0", "0"], '"stands_for" of every judged article is 0'),
        (["1", "many"], '"many" for the article "a2", which is not a number'),
        (["1", '"1,200"'], "may have decimals or be in the thousands"),
        (['"2,5"', "1.200"], '"1.200" for the article "a2", which may have decimals'),
    ],
)
def test_a_bad_weight_is_refused_with_its_place(weights, words, tmp_path):
    result = command("evaluate", audit(tmp_path, weights), "--no-prefect")
    assert result.exit_code == 2
    assert "articles.csv" in result.stderr and words in result.stderr


def test_a_weight_is_needed_only_once_its_day_is_judged(tmp_path):
    config = audit(tmp_path, ['"2,5"', ""], dates={"truth_lag_days": 1})
    assert evaluate(config, as_of="2026-03-02").runs["estimated_articles"].item() == 2.5
    with pytest.raises(InputError, match='"a2" is missing'):
        evaluate(config, as_of="2026-03-03")


def test_two_weights_for_an_article_are_refused():
    articles = pl.DataFrame({"article_id": [1, 1], "date": FIRST_DAY, "w": [0, 2]})
    with pytest.raises(InputError, match=r'"1" twice, with the weight "0\.0" and "2\.0"'):
        evaluate(truth=pairs("1 a"), articles={"path": articles, "weight": "w"})


def test_sample_weight_joins_a_table_of_articles_by_row_number():
    articles = pl.DataFrame({"article_id": [2, 1, 0], "desk": ["b", "a", "a"]})
    report = evaluate_quickly(
        truth=[{"x"}] * 3,
        predictions=[{"x"}, set(), set()],
        sample_weight=np.array([3, 1, 4]),
        articles=articles,
        slices=["desk"],
    )
    recalls = report.metrics.filter(metric="micro_recall").select("slice_value", "value")
    assert dict(recalls.rows()) == {"all": 3 / 8, "a": 3 / 4, "b": 0}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sample_weight": [1]}, r"truth has 2 rows, but sample_weight has the shape \(1,\)"),
        ({"sample_weight": ["a", 1]}, "should be a list of numbers"),
        ({"sample_weight": [1, -1]}, 'articles: the "sample_weight" of the article "1" is -1'),
        ({"sample_weight": [1], "truth": pairs("1 a")}, "name that in articles.weight"),
    ],
)
def test_a_bad_sample_weight_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        evaluate(**{"truth": [{"a"}, {"b"}]} | settings)
