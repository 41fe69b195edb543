from datetime import timedelta

import polars as pl
import pytest

from tagscore import InputError
from tests.support import FIRST_DAY, codes, evaluate_quickly, pairs


def test_listed_articles_without_a_date_are_reported():
    articles = pl.DataFrame({"article_id": [1, 2, 3], "date": ["2026-03-01", None, None]})
    report = evaluate_quickly(
        truth=pairs("1 a"), predictions=pairs("1 a"), articles=articles, dates={}
    )
    assert "2 articles without a date" in codes(report)["undated_articles"]


def test_costs_follow_aliases_and_a_misspelt_topic_is_reported():
    settings = {"truth": pairs("1 a"), "predictions": pairs("1"), "aliases": {"old": "a"}}
    topics = {"a": {"missed": 20}, "old": {"invented": 5}, "A": {"missed": 9}}
    report = evaluate_quickly(**settings, costs={"topics": topics})
    assert report.value("cost_per_article") == 20
    assert "costs names A" in codes(report)["unmatched_topics"]
    with pytest.raises(InputError, match="two costs"):
        evaluate_quickly(**settings, costs={"topics": topics | {"old": {"missed": 5}}})


@pytest.mark.parametrize(
    ("days_later", "empty"), [(0, None), (1, "last_1d"), (7, "last_1d, last_7d")]
)
def test_windows_without_articles_are_named(days_later, empty):
    report = evaluate_quickly(
        truth=pairs("1 a"),
        predictions=pairs("1 a"),
        articles=pl.DataFrame({"article_id": [1], "date": [FIRST_DAY]}),
        dates={},
        as_of=FIRST_DAY + timedelta(days=days_later),
    )
    if empty is None:
        assert "no_recent_articles" not in codes(report)
    else:
        assert f"no articles in {empty}, counted back" in codes(report)["no_recent_articles"]


@pytest.fixture(scope="module")
def tagging_findings():
    """Of models that give an article 2 to 6 topics, where truth has 4."""
    models = {f"gives {tags}": [set("abcdef"[:tags])] for tags in (2, 3, 5, 6)}
    findings = evaluate_quickly(truth=[set("abcd")], predictions=models).findings
    return findings.filter(pl.col("code").str.ends_with("_tagging"))


@pytest.mark.parametrize(
    ("tags", "found"), [(2, ["under_tagging"]), (3, []), (5, []), (6, ["over_tagging"])]
)
def test_over_a_quarter_too_many_or_too_few_tags_are_reported(tags, found, tagging_findings):
    rows = tagging_findings.filter(model=f"gives {tags}")
    assert rows["code"].to_list() == found
    for message in rows["message"]:
        assert f"gives an article {tags} topics where truth has 4" in message


@pytest.mark.parametrize(("unscored", "is_reported"), [(19, False), (20, True)])
def test_scores_that_end_at_the_best_threshold_are_reported_as_cut_off(unscored, is_reported):
    truth = pairs(*(f"{number} a" for number in range(50 + unscored)))
    found = codes(
        evaluate_quickly(truth=truth, predictions=truth[:50].with_columns(score=0.5), ranking=True)
    )
    assert "better_threshold" not in found
    assert ("cut off at a score of 0.5" in found.get("scores_cut_off", "")) == is_reported


def test_ids_that_do_not_match_are_shown():
    found = codes(evaluate_quickly(truth=pairs("007 a"), predictions=pairs("7 a")))
    assert 'Truth has ids like "007", and model like "7"' in found["few_shared_ids"]
