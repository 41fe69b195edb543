"""What counts as an article, a topic and a prediction, on cases small enough to work by hand."""

import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.shards import numbering
from tests.support import DATA, Tags, codes, needs_data, pairs


def counts(report):
    rows = report.topic_metrics.filter(slice="all").select("topic", "tp", "fp", "fn").rows()
    return {topic: tuple(rest) for topic, *rest in rows}


def test_articles_without_topics_count_among_others():
    truth, predicted = pairs("1", "2 b", "2 a", "3", "4 a"), pairs("1 a", "2 a", "2", "3", "4")
    report = evaluate(truth=truth, predictions=predicted)
    assert counts(report) == {"a": (1, 1, 1), "b": (0, 0, 1)}
    assert report.value("subset_accuracy") == 1 / 4


@pytest.mark.parametrize(
    ("settings", "articles", "topics", "code"),
    [
        ({}, 3, 3, "unlabelled_articles"),
        ({"population": "truth"}, 2, 2, "rows_left_out"),
        ({"articles": pl.DataFrame({"article_id": [1, 8, 9, 10]})}, 4, 1, "rows_left_out"),
    ],
)
def test_the_population_decides_n_and_l(settings, articles, topics, code):
    predicted = pairs("1 a 0.9", "3 c 0.1")
    report = evaluate(truth=pairs("1 a", "2 b"), predictions=predicted, **settings)
    assert report.runs.select("articles", "topics").row(0) == (articles, topics)
    assert code in codes(report)


@pytest.mark.parametrize(
    ("articles", "topics"), [(2**16, 2**16 - 2), (2**16 + 1, 2**16 - 2), (2**16, 2**16 - 1)]
)
def test_keys_at_the_edge_of_32_bits_keep_pairs_apart(articles, topics):
    number = pl.col("article_id")
    ids = pl.select(article_id=pl.int_range(articles))
    truth = ids.with_columns(topic=number % topics)
    predicted = ids.with_columns(topic=pl.when(number % 2 == 0).then(number % topics))
    report = evaluate(truth=truth, predictions=predicted, report=False)
    assert report.runs.select("articles", "topics").row(0) == (articles, topics)
    totals = report.topic_metrics.select("tp", "fp", "fn").sum().row(0)
    assert totals == (articles - articles // 2, 0, articles // 2)


def test_hashes_that_differ_only_in_their_lowest_bits_are_put_in_order():
    hashes = pl.Series([2**63 + 1, 7, 2**63, 2, 7, 2**64 - 1, 0], dtype=pl.UInt64)
    assert hashes.gather(numbering._order_of(hashes)).equals(hashes.sort())


def test_a_repeated_pair_counts_once_with_its_highest_score():
    predicted = pairs("1 a 0.1", "1 old 0.9", "1 a 0.2")
    report = evaluate(truth=pairs("1 a", "1 a"), predictions=predicted, aliases={"old": "a"})
    assert counts(report) == {"a": (1, 0, 0)}
    assert "duplicate_pairs" in codes(report)


def test_a_threshold_is_compared_in_the_files_own_type():
    predicted = pairs("1 a 0.7").cast({"score": pl.Float32})
    report = evaluate(truth=pairs("1 a"), predictions={"path": predicted, "threshold": 0.7})
    assert counts(report) == {"a": (1, 0, 0)}
    assert report.threshold_curve.filter(topic="a", threshold=0.7)["tp"].item() == 1


def test_top_k_keeps_the_best_that_pass_and_breaks_ties_by_topic():
    model = {
        "path": pairs("1 d 0.9", "1 c 0.6", "1 b 0.6", "1 a 0.7", "2 a 0.4"),
        "top_k": 2,
        "thresholds": pl.DataFrame({"topic": ["d"], "threshold": [0.95]}),
    }
    report = evaluate(truth=pairs("1 b", "1 c"), predictions=model)
    assert counts(report) == {"a": (0, 1, 0), "b": (1, 0, 0), "c": (0, 0, 1), "d": (0, 0, 0)}


def test_a_topic_outside_the_vocabulary_is_refused_or_ignored():
    tables = {"truth": pairs("1 a"), "predictions": pairs("1 a", "1 z"), "topics": ["a", "b"]}
    with pytest.raises(InputError, match="does not list: z"):
        evaluate(**tables)
    assert counts(evaluate(**tables, unknown_topics="ignore")) == {"a": (1, 0, 0), "b": (0, 0, 0)}


def test_slices_cross_and_cut_dates():
    facts = {"article_id": [1, 2], "desk": ["a/b", None], "at": ["2026-03-31", "2027-01-01"]}
    report = evaluate(
        truth=pairs("1 a", "2 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame(facts),
        slices=[["desk", {"column": "at", "by": "month"}], {"column": "at", "by": "week"}],
    )
    rows = report.metrics.filter(metric="micro_recall").select("slice", "slice_value", "value")
    assert set(rows.rows()) == {
        ("all", "all", 0.5),
        ("desk/at:month", "a\\/b/2026-03", 1),
        ("desk/at:month", "(none)/2027-01", 0),
        ("at:week", "2026-W14", 1),
        ("at:week", "2026-W53", 0),
    }


@pytest.mark.parametrize(
    ("ids", "message"), [(range(10_001), "limit is 10,000"), ([1, 1], 'article "1" twice')]
)
def test_a_bad_slice_column_is_refused(ids, message):
    articles = pl.DataFrame({"article_id": ids, "desk": range(len(ids))})
    with pytest.raises(InputError, match=message):
        evaluate(truth=pairs("1 a"), predictions=pairs("1 a"), articles=articles, slices=["desk"])


def test_examples_are_the_worst_errors_with_their_headlines():
    report = evaluate(
        truth=pairs("1 a", "2 a", "3 a"),
        predictions=pairs("1 a 0.4", "2 a 0.1", "4 a 0.6", "5 a 0.9", "6 a 0.7"),
        articles=pl.DataFrame({"article_id": range(1, 7), "headline": list("uvwxyz")}),
        examples={"per_topic": 2, "columns": ["headline"]},
    )
    assert report.examples.select("kind", "score", "headline").rows() == [
        ("invented", 0.9, "y"),
        ("invented", 0.7, "z"),
        ("missed", None, "w"),
        ("missed", 0.1, "v"),
    ]


def test_confusions_pair_missed_with_invented_topics():
    tags = Tags.random(0)
    chosen = tags.scores >= 0.5
    expected = (tags.truth & ~chosen).T.astype(int) @ (chosen & ~tags.truth)
    rows = evaluate(**tags.tables).confusions.select("missed", "invented", "articles").rows()
    assert {(int(a[1:]), int(b[1:])): count for a, b, count in rows} == {
        place: expected[place] for place in zip(*expected.nonzero(), strict=True)
    }


def test_an_article_adds_at_most_400_confusions():
    truth, predicted = (pairs(*(f"1 {side}{it}" for it in range(50))) for side in "tp")
    assert evaluate(truth=truth, predictions=predicted).confusions.height == 20 * 20


@pytest.mark.parametrize(
    ("parents", "message"), [(["b", "a"], "go round"), (["z", None], 'parent "z"')]
)
def test_a_broken_hierarchy_is_refused(parents, message):
    topics = pl.DataFrame({"topic": ["a", "b"], "parent": parents})
    with pytest.raises(InputError, match=message):
        evaluate(truth=pairs("1 a"), predictions=pairs("1 a"), topics=topics)


@needs_data
def test_in_the_iptc_tree_golf_is_nearer_to_tennis_than_politics_is():
    file = DATA / "iptc_media_topics.csv"
    code = dict(pl.read_csv(file, infer_schema=False).select("name", "topic").rows())
    models = {name: pairs(f"1 {code[name]}") for name in ("golf", "election")}
    report = evaluate(truth=pairs(f"1 {code['tennis']}"), predictions=models, topics=file)
    assert report.value("hierarchical_f1", "golf") == pytest.approx(2 / 3)
    assert report.value("hierarchical_f1", "election") == 0
    assert set(report.confusions["missed_name"]) == {"tennis"}


def test_listed_articles_without_a_date_are_reported():
    articles = pl.DataFrame({"article_id": [1, 2, 3], "date": ["2026-03-01", None, None]})
    report = evaluate(truth=pairs("1 a"), predictions=pairs("1 a"), articles=articles, dates={})
    assert "2 articles without a date" in codes(report)["undated_articles"]


def test_an_article_that_only_a_model_has_is_in_its_partitions_slice(tmp_path):
    pairs("1 a").write_parquet(tmp_path / "truth/desk=city/0.parquet", mkdir=True)
    pairs("1 a", "2 a").write_parquet(tmp_path / "model/desk=city/0.parquet", mkdir=True)
    report = evaluate(truth=tmp_path / "truth", predictions=tmp_path / "model", slices=["desk"])
    rows = report.metrics.filter(slice="desk", metric="micro_precision")
    assert rows.select("slice_value", "value").rows() == [("city", 0.5)]


def test_a_slice_value_without_tags_has_every_metric():
    report = evaluate(
        truth=pairs("1 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame({"article_id": [1, 2], "desk": ["tagged", "empty"]}),
        topics=pl.DataFrame({"topic": ["a", "b"], "parent": ["b", None]}),
        slices=["desk"],
    )
    assert report.metrics["slice_value"].unique_counts().n_unique() == 1


def test_costs_follow_aliases_and_a_misspelt_topic_is_reported():
    settings = {"truth": pairs("1 a"), "predictions": pairs("1"), "aliases": {"old": "a"}}
    topics = {"a": {"missed": 20}, "old": {"invented": 5}, "A": {"missed": 9}}
    report = evaluate(**settings, costs={"topics": topics})
    assert report.value("cost_per_article") == 20
    assert "costs names A" in codes(report)["unmatched_topics"]
    with pytest.raises(InputError, match="two costs"):
        evaluate(**settings, costs={"topics": topics | {"old": {"missed": 5}}})
