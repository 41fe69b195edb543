import polars as pl
import pytest

from tagscore.inputs import example_columns
from tagscore.matching import cells
from tests.support import Tags, evaluate_quickly, pairs


def test_examples_are_the_worst_errors_with_their_headlines():
    report = evaluate_quickly(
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


@pytest.mark.parametrize("at_a_time", [3, 10**6])
def test_confusions_pair_missed_with_invented_topics(at_a_time, monkeypatch):
    monkeypatch.setattr(cells, "_PAIRS_AT_A_TIME", at_a_time)
    tags = Tags.random(0)
    chosen = tags.scores >= 0.5
    expected = (tags.truth & ~chosen).T.astype(int) @ (chosen & ~tags.truth)
    rows = (
        evaluate_quickly(**tags.tables, confusions=True)
        .confusions.select("missed", "invented", "articles")
        .rows()
    )
    assert {(int(a[1:]), int(b[1:])): count for a, b, count in rows} == {
        place: expected[place] for place in zip(*expected.nonzero(), strict=True)
    }


def test_an_article_adds_at_most_400_confusions():
    truth, predicted = (pairs(*(f"1 {side}{number}" for number in range(50))) for side in "tp")
    assert (
        evaluate_quickly(truth=truth, predictions=predicted, confusions=True).confusions.height
        == 20 * 20
    )


def test_a_column_of_articles_gives_way_to_one_of_the_table():
    report = evaluate_quickly(
        truth=pairs("1 a"),
        predictions=pairs("1"),
        articles=pl.DataFrame({"article_id": [1], "kind": ["leader"]}),
        examples={"columns": ["kind"]},
    )
    assert report.examples.select("kind", "article_kind").rows() == [("missed", "leader")]


def test_examples_keep_their_order_and_columns_over_many_pages(monkeypatch):
    tags = Tags.random(0)
    headlines = tags.articles.with_columns(headline="about " + pl.col("article_id"))
    listed_twice = headlines.with_columns(headline=pl.col("headline") + ", corrected")
    settings = tags.tables | {"articles": pl.concat([listed_twice, headlines])}
    plain = evaluate_quickly(**settings, examples=True).examples.drop("run_id")

    monkeypatch.setattr(example_columns, "_PAGE_BYTES", 400)
    paged = evaluate_quickly(**settings, examples={"columns": ["headline"]}).examples.drop("run_id")
    assert paged.equals(plain.with_columns(headline="about " + pl.col("article_id")))


def test_a_model_without_errors_has_no_examples_but_their_columns():
    articles = pl.DataFrame({"article_id": [1], "headline": ["x"]})
    tags = {"truth": pairs("1 a"), "predictions": pairs("1 a")}
    report = evaluate_quickly(**tags, articles=articles, examples={"columns": ["headline"]})
    assert report.examples["headline"].is_empty()
