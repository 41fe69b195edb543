"""Groups of articles that stand out. benchmarks/weak_groups.py has the study of their rates."""

import json
import re

import numpy as np
import polars as pl
import pytest
import yaml
from scipy.stats import binom, norm

from tagscore import InputError, evaluate, explain
from tagscore.drilldown import sample
from tagscore.metrics.saddlepoint import LowTail
from tests.stories import Stories
from tests.support import QUICK, command, save, told, write_config

ID = pl.col("article_id")
LONG_WIRE = (pl.col("source") == "wire") & (pl.col("words") >= 1500)


@pytest.fixture
def stories():
    stories = Stories(6000)
    random, size = stories.random, stories.articles.height
    words = random.lognormal(6.8, 0.6, size).astype(int)
    stories.articles = stories.articles.drop("story").with_columns(
        source=random.choice(["wire", "staff", "reader"], size),
        words=words,
        characters=(words * random.uniform(4, 8, size)).astype(int),
        url=pl.format("https://news/{}", ID),
        headline=pl.format("A few words on story {}", ID % 500),
        people=pl.concat_list(ID),
    )
    return stories


def weakened(stories, tags, where, share=0.5):
    """Without that share of its tags on those articles."""
    is_hit = ID.is_in(stories.articles.filter(where)["article_id"].implode())
    return tags.remove(is_hit & pl.Series(stories.random.random(tags.height) < share))


def search(stories, predictions, **settings):
    inputs = {"truth": stories.truth, "articles": stories.articles, "unanswered": "no_tags"}
    return explain(**inputs | settings, predictions=predictions)


def test_a_loss_is_named_once_and_its_line_of_config_gives_the_same_numbers(stories):
    models = {
        "live": stories.tagger(0.8),
        "new": weakened(stories, stories.tagger(0.85), LONG_WIRE),
    }
    found = search(stories, models)
    [loss] = found.groups
    assert loss["conditions"] == [
        {"column": "source", "value": "wire"},
        {"column": "words", "from": 1500, "to": None},
    ]
    assert "new loses on articles with source wire and words of 1,500 or more: F1" in told(found)
    assert (
        "Passed over: people (lists, or another type that is no text), url (ids) and head"
        in told(found)
    )

    line = yaml.safe_load(re.search("add to `slices`: `(.*?)`", told(found))[1])
    report = stories.compare(models["live"], models["new"], slices=[line])
    row = report.comparisons.filter(slice_value="wire/>= 1500", metric="micro_f1")
    assert row.select("articles", "difference").row(0) == (
        loss["articles"],
        pytest.approx(loss["value"]),
    )
    assert loss["rest"] > 0


def test_a_smaller_gain_and_a_loss_everywhere_are_no_kind_of_article(stories):
    models = {
        "live": stories.tagger(0.6),
        "better": weakened(stories, stories.tagger(0.95), pl.col("source") == "wire", 0.2),
        "worse": stories.tagger(0.4),
    }
    found = search(stories, models)
    assert [(each["model"], each["compared_to"]) for each in found.groups] == [("better", None)]
    assert re.search(
        r"worse has F1 0.5.*? It is not shown further behind on any of \d,\d{3} ", told(found)
    )


def test_a_fault_on_most_articles_is_named_once_and_hides_none_within_it(stories):
    stories.articles = stories.articles.with_columns(
        language=pl.when(ID % 10 > 0).then(pl.lit("en"))
    )
    tags = weakened(stories, stories.tagger(0.9), pl.col("language") == "en", 0.6)
    tags = weakened(stories, tags, pl.col("source") == "wire", 0.2)
    found = search(stories, tags)
    assert [each["conditions"] for each in found.groups] == [
        [{"column": "language", "value": "en"}],
        [{"column": "source", "value": "wire"}],
    ]


def test_a_milder_fault_beside_a_grave_one_is_named_too(stories):
    tags = weakened(stories, stories.tagger(0.9), pl.col("words") < 500, 0.95)
    tags = weakened(stories, tags, pl.col("words") < 900, 0.2)
    found = search(stories, tags, columns=["words"])
    assert [each["conditions"][0]["to"] for each in found.groups] == [500, 900]


def test_one_bad_day_shows_among_many_and_its_own_articles_choose_the_columns(monkeypatch):
    monkeypatch.setattr(sample, "_SAMPLE", 1000)
    stories = Stories(20_000, days=200)
    stories.articles = stories.articles.select(ID, "date", feed=ID % 2 == 0)
    tags = weakened(stories, stories.tagger(0.9), (ID >= 19_900) & pl.col("feed"), 1)
    [night] = search(stories, tags, columns=["date"]).groups
    assert night["conditions"] == [{"column": "date", "value": "2026-09-16"}]
    [feed] = search(stories, tags, dates={}, since="2026-09-16").groups
    assert feed["conditions"] == [{"column": "feed", "value": "true"}]


def test_what_spoils_the_search_is_told(stories):
    words = pl.when(ID == 7).then(pl.lit("many")).otherwise(pl.col("words").cast(pl.String))
    listed = stories.articles.with_columns(words=words)
    found = told(search(stories, stories.truth.clear(), articles=listed))
    assert 'words (numbers, but also "many")' in found and "the inputs need a look" in found


def test_it_goes_by_weights(stories):
    """A fault on articles that stand for next to nothing does not make their source weak."""
    is_light = (pl.col("source") == "wire") & (ID % 2 == 0)
    tags = weakened(stories, stories.tagger(0.8), is_light)
    listed = stories.articles.with_columns(w=pl.when(is_light).then(1e15).otherwise(1e18))
    assert search(stories, tags, columns=["source"]).groups
    assert not search(stories, tags, articles={"path": listed, "weight": "w"}).groups


def test_copies_of_a_few_stories_are_no_evidence():
    stories = Stories(300, copies=20)
    stories.articles = stories.articles.with_columns(author=pl.format("a{}", pl.col("story") // 3))
    tags, listed = stories.tagger(0.6), {"path": stories.articles, "cluster": "story"}
    assert "takes articles to be independent" in told(found := search(stories, tags))
    assert found.groups and not search(stories, tags, articles=listed).groups


def test_a_model_in_doubt_is_not_compared(stories):
    rerun = pl.concat([stories.tagger(0.6), stories.tagger(0.6)])
    found = search(
        stories, {"live": rerun, "new": weakened(stories, stories.tagger(0.8), LONG_WIRE)}
    )
    assert [group["compared_to"] for group in found.groups] == [None]
    assert "in doubt" in told(found) and "new is not compared with live" in told(found)


def test_two_models_are_compared_on_the_days_that_both_cover(stories):
    late = stories.without_days(stories.tagger(0.8), 0, 9)
    models = {"live": {"path": late, "since": "2026-03-11"}, "new": stories.tagger(0.5)}
    models["new"] = pl.concat(
        [weakened(stories, models["new"], pl.col("article_id") >= 3000, 1), late]
    )
    found = search(stories, models, dates={})
    assert [(each["model"], each["compared_to"]) for each in found.groups] == [("new", None)]
    assert "articles with date up to 2026-03-10" in told(found)


def test_the_command_prints_json_and_the_summary_names_it(stories, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    listed = stories.articles.select(ID, desk=pl.when(ID >= 500).then(pl.lit("sport")))
    stories.articles = listed
    tags = weakened(stories, stories.tagger(0.8), pl.col("desk").is_null())
    files = {"truth": stories.truth, "predictions": tags, "articles": listed}
    save(files, tmp_path)
    config = write_config(tmp_path, **{name: name for name in files}, **QUICK, report=False)
    [group] = json.loads(command("explain", config, "--format", "json").stdout)
    assert group["conditions"] == [{"column": "desk", "value": None}] and group["articles"] == 500
    assert list(group) == ["model", "compared_to", "conditions", "articles", "value", "rest"]
    assert f"`tagscore explain {tmp_path.name}/news.yaml` looks for" in told(evaluate(config))


def test_too_many_columns_are_refused_with_a_way_to_choose(stories):
    listed = stories.articles.with_columns(pl.lit(0).alias(f"c{each}") for each in range(30))
    with pytest.raises(InputError, match=r"37 columns to search, and the limit is 20.*--column"):
        search(stories, stories.truth, articles=listed)
    with pytest.raises(InputError, match='Did you mean "words"'):
        search(stories, stories.truth, articles=listed, columns=["word"])


@pytest.mark.parametrize(("draws", "errors"), [(100, 8), (1000, 25), (10_000, 150)])
def test_the_saddlepoint_follows_the_tail_of_rare_errors(draws, errors):
    """Each draw is an error with a chance of 1%. The normal z would be 7.0, 4.8 and 5.0."""
    tail = LowTail.of(np.array([0.0, -1]), np.array([0.99, 0.01]))
    normal = (errors - draws / 100) / np.sqrt(draws * 0.0099)
    at_least, more = norm.isf(binom.sf([errors - 1, errors], draws, 0.01))
    assert at_least <= tail.strength(np.array([normal]), np.array([draws]))[0] <= more
