"""Copies of a story are one draw."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from tests.stories import Stories, overall
from tests.support import codes, doubts, told

DATED = {"dates": {"recent": []}}


def by_story(stories, column="story"):
    return {"articles": {"path": stories.articles, "cluster": column}}


def width(row):
    return row["upper"] - row["lower"]


def run(copies, count=1000, days=40, clustered=False, **settings):
    """The stories and their tags do not depend on the number of copies."""
    stories = Stories(count, days, copies)
    settings |= by_story(stories) if clustered else {}
    return stories.compare(stories.tagger(0.7), stories.tagger(0.7), **settings)


def test_with_a_cluster_nine_copies_say_no_more_than_one():
    single, naive, clustered = run(1), run(9), run(9, clustered=True)
    assert width(overall(naive)) == pytest.approx(width(overall(single)) / 3, rel=0.01)
    for table, which in [
        ("comparisons", {"metric": "micro_f1"}),
        ("comparisons", {"metric": "macro_f1"}),
        ("metrics", {"model": "live", "metric": "micro_recall"}),
    ]:
        found, right = (getattr(each, table).filter(**which) for each in (clustered, single))
        assert width(found).item() == pytest.approx(width(right).item(), rel=0.35)
    found, right = (
        each.topic_metrics.select((pl.col("recall_upper") - pl.col("recall_lower")).mean()).item()
        for each in (clustered, single)
    )
    assert found == pytest.approx(right, rel=0.2)
    assert "if articles are independent" in told(naive)
    assert "independent" not in told(clustered)


def test_days_are_the_clusters_of_a_run_with_twenty():
    """Against the jackknife of a mean, worked out by leaving out each day."""
    stories = Stories(1000, days=20, copies=9)
    tags = stories.tagger(0.7)
    report = stories.compare(stories.truth, tags, **DATED)
    wrong = pl.concat([stories.truth, tags]).unique(keep="none")["article_id"]
    is_right = ~stories.articles["article_id"].is_in(wrong.implode()).to_numpy()
    without = [np.delete(is_right.reshape(20, -1), day, axis=0).mean() for day in range(20)]
    reach = stats.t.ppf(0.975, 19) * np.sqrt(19 * np.var(without))
    row = overall(report, "subset_accuracy")
    assert (row["draws"], width(row) / 2) == ("days", pytest.approx(reach, rel=0.02))
    assert overall(run(9, days=19, **DATED))["draws"] == "articles"


def test_an_interval_never_narrows_and_hardly_grows_without_copies():
    plain, clustered = (width(run(1, clustered=each).comparisons) for each in (False, True))
    assert (clustered / plain).drop_nulls().min() >= 0.6  # lots differ, for the macro averages
    ratio = width(overall(run(1, clustered=True))) / width(overall(run(1)))
    assert 1 <= ratio < 1.15


def test_an_article_without_a_cluster_is_its_own():
    stories = Stories(1000)
    models = stories.tagger(0.7), stories.tagger(0.7)
    stories.articles = stories.articles.with_columns(none=pl.lit(None, pl.String))
    blank, own = (stories.compare(*models, **by_story(stories, each)) for each in ("none", "story"))
    assert overall(blank)["lower"] == overall(own)["lower"]
    assert doubts(blank) == [(None, "empty_cluster")]


def test_a_few_clusters_give_no_interval_and_no_verdict():
    stories = Stories(5, copies=200)
    report = stories.compare(stories.tagger(0.3), stories.truth, **by_story(stories))
    assert (overall(report)["lower"], overall(report)["beyond_noise"]) == (None, False)
    assert "few_clusters" in codes(report)
