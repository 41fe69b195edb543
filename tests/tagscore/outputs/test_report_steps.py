"""A reader's steps through the report: following a fault up, sorting, tapping and going back."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from tagscore import demo, evaluate
from tagscore.results.words import number
from tests.browser import PHONE, rows_of
from tests.support import DATA, FIRST_DAY, Tags, pairs

TODAY = date(2026, 3, 10)


@pytest.fixture(scope="module")
def newsroom(tmp_path_factory):
    """The demo's last night, as a first run."""
    folder = tmp_path_factory.mktemp("newsroom")
    demo.write_archive(folder, TODAY)
    inputs = {name: folder / "archive" / name for name in ("truth", "articles")}
    models = {name: folder / "archive" / name for name in ("live", "candidate")}
    settings = {"slices": ["desk", "language"], "dates": {"recent": [1]}, "output": folder / "out"}
    return evaluate(
        **inputs, predictions=models, topics=folder / "topics.csv", as_of=TODAY, **settings
    )


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """Three models on twenty weekly audits with weights. The third has no scores."""
    tags = Tags.random(0, articles=2000, topics=8, days=20)
    weekly = pl.lit(FIRST_DAY) + (pl.col("date") - FIRST_DAY) * 7
    articles = tags.articles.with_columns(date=weekly, w=1 + pl.int_range(pl.len()) % 3)
    truth, scores = (tags.tables[name].drop("date") for name in ("truth", "predictions"))
    models = {
        "one": scores,
        "two": scores.with_columns(pl.col("score") ** 2),
        "plain": truth.with_columns(topic=pl.col("topic").replace("t00", "t01")).unique(),
    }
    return evaluate(
        truth=truth,
        predictions=models,
        articles={"path": articles, "weight": "w"},
        unanswered="no_tags",
        slices=["desk"],
        dates={},
        as_of=FIRST_DAY + timedelta(weeks=21),
        output=tmp_path_factory.mktemp("audited"),
    )


def test_a_fault_leads_to_its_own_days(browse, newsroom):
    page = browse(newsroom.path)
    page.locator("#summary li", has_text="German").get_by_role("link").first.click()
    heading = page.locator("#incidents h3:focus")
    expect(heading).to_have_text("live, open: football in language German")
    part = page.locator("#incident-0")
    expect(part.locator("svg")).to_contain_text("began 2026-03-07")
    part.locator("summary").click()
    expect(part.locator("table")).to_be_visible()
    shown = {day: value for day, value, _ in rows_of(page, part.get_attribute("id"))}
    days = newsroom.incident_days.filter(topic="football")
    assert shown == {str(day): f"{value:.3f}" for day, value in days["day", "value"].rows()}
    assert min(shown) < "2026-02-10"
    assert "Over all days" not in page.inner_text("#shifts")


def test_the_first_screen_says_who_is_served_worst(browse, newsroom):
    welsh = newsroom.metrics.filter(model="live", slice_value="Welsh", metric="micro_f1")[
        "value"
    ].item()
    assert f"for language Welsh ({number(welsh)} on" in browse(newsroom.path).inner_text("#summary")


def test_a_topic_opens_for_one_model_and_says_whose_its_threshold_is(browse, newsroom):
    page = browse(newsroom.path, "#at=topics&search=music")
    page.locator("#topic-rows tr", has_text="live").get_by_role("button").click()
    details = page.locator("#topic-rows tr:has-text('live') + .examples")
    expect(details).to_contain_text("is this topic's own, chosen for the micro F1 of all topics")
    expect(details).to_contain_text("tagscore suspects")
    assert page.locator("#topic-rows .examples").count() == 1


def test_unused_parents_have_no_score(browse, newsroom):
    page = browse(newsroom.path, "#at=topics&groups=level&model=live")
    assert {row[0]: row[-4:] for row in rows_of(page, "group-rows")}["1"] == ["n/a"] * 4
    assert "They count as 0 in macro F1" in page.inner_text("#group-rows")


def test_back_leads_to_the_place_and_the_focus(browse, newsroom):
    page = browse(newsroom.path, "#at=time&model=live")
    link = page.locator("#slice-values a").nth(1)
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(page.locator("#topics h2")).to_be_focused()
    assert {row[1] for row in rows_of(page, "topic-rows")} == {"live", "candidate"}
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == top


@pytest.mark.parametrize(
    ("part", "title"), [("slice-values", "Articles"), ("group-rows", "True tags")]
)
def test_slices_and_groups_can_be_sorted(part, title, browse, newsroom):
    page = browse(newsroom.path)
    column = page.locator(f"#{part} th").all_inner_texts().index(title)
    for descending in (True, False):
        page.locator(f"#{part} th").get_by_role("button", name=title).click()
        values = [int(row[column].replace(",", "")) for row in rows_of(page, part)]
        assert values == sorted(values, reverse=descending) and len(set(values)) > 2


def test_sparse_days_each_have_a_point_and_an_interval_and_answer_a_tap(browse, audited):
    page = browse(audited.path, "#at=time")
    page.set_viewport_size(PHONE)
    days = audited.timeline.filter(period="day", metric="micro_f1").drop_nulls("value")
    assert days.height == 3 * 20
    expect(page.locator("#timeline .dots_marks path")).to_have_count(days.height)
    expect(page.locator("#timeline .bars_marks line")).to_have_count(days["lower"].count())
    page.wait_for_function("document.querySelector('#timeline svg').width.baseVal.value < 400")
    page.locator("#timeline .dots_marks path").first.tap(force=True)
    first = days.filter(model="one").sort("first_day").row(0, named=True)
    expect(page.locator("#timeline .reading")).to_contain_text(f"one: {number(first['value'])}")


def test_a_lone_day_is_drawn_however_old(browse, tmp_path):
    tables = Tags.random(0, days=1).tables
    page = browse(evaluate(**tables, dates={}, as_of="2026-12-01", output=tmp_path).path)
    expect(page.locator("#timeline .dots_marks path")).to_be_visible()


def test_earlier_days_are_said_to_be_left_out(browse, tmp_path):
    tables = Tags.random(0, articles=200, days=100).tables
    page = browse(
        evaluate(**tables, dates={}, as_of=FIRST_DAY + timedelta(99), output=tmp_path).path
    )
    assert f"Earlier days, back to {FIRST_DAY}, are left out" in page.inner_text("#timeline")


def test_what_is_absent_says_why(browse, audited):
    page = browse(audited.path, "#at=thresholds&model=plain&open=2:t00")
    assert "plain has no scores" in page.inner_text("#curve")
    expect(page.locator("#points")).to_be_hidden()
    assert "score" not in page.inner_text("#topic-rows .examples")
    assert "See its curve" not in page.inner_text("#topic-rows")

    page.select_option("#topics-model", "")
    assert {row[-1] for row in rows_of(page, "confusion-rows")[1:]} == {"0"}


def test_a_shared_threshold_says_so_and_what_it_does_to_a_topic(browse, tmp_path):
    truth = pairs(*(f"{article} a" for article in range(200)), "0 rare")
    scores = truth.with_columns(score=pl.when(topic="a").then(0.3).otherwise(0.05))
    wrong = pairs(*(f"{article} b 0.1" for article in range(200)))
    report = evaluate(truth=truth, predictions=scores.vstack(wrong), output=tmp_path)
    page = browse(report.path, "#curve=rare")
    told = page.inner_text("#curve")
    assert "is not this topic's own: all topics share it" in told and "finds none" in told
    assert "none\ntoo few tags to be sure" in page.inner_text("#points")
    page.select_option("#curve-topic", "b")
    assert "none\nnone that was tried reaches it" in page.inner_text("#points")


def test_thresholds_by_topic_are_told_as_such_before_and_after(browse, tmp_path):
    """The threshold of `a` is also the best for all topics at once."""
    truth = pairs(*(f"{n} {topic}" for n in range(300) for topic in "ab"))
    right = [f"{n} {row}" for n in range(300) for row in ("a 0.305", "b 0.905")]
    wrong = [f"{n} {row}" for n in range(300, 500) for row in ("a 0.295", "b 0.6")]
    settings = {"truth": truth.vstack(pairs(*map(str, range(300, 500)))), "output": tmp_path}
    report = evaluate(**settings, predictions=pairs(*right, *wrong))
    assert report.thresholds.filter(pl.col("topic").ne_missing("b"))["threshold"].n_unique() == 1
    assert "0.3 is this topic's own" in browse(report.path, "#curve=a").inner_text("#curve")

    report.thresholds.write_parquet(advised := tmp_path / "advised.parquet")
    report = evaluate(
        **settings, predictions={"path": pairs(*right, *wrong), "thresholds": advised}
    )
    page = browse(report.path, "#at=thresholds")
    assert "topics have thresholds of their own, or else 0.3." in page.inner_text("#curve")
    expect(page.locator("#curve svg")).not_to_contain_text("present")


def test_a_threshold_that_does_worse_is_not_advised(browse, tmp_path):
    truth = pairs(*(f"{article} a" for article in range(200)))
    scores = pairs(*(f"{n} {row}" for n in range(200) for row in ("a 0.999", "b 0.992")))
    report = evaluate(
        truth=truth, predictions={"path": scores, "threshold": 0.995}, output=tmp_path
    )
    page = browse(report.path, "#curve=a")
    assert "No other is advised" in page.inner_text("#curve")
    expect(page.locator("#curve svg")).to_contain_text("present 0.995")
    assert "advised" not in page.text_content("#curve svg")


def test_a_doubt_stands_above_every_section_and_holds_advice_back(browse, tmp_path):
    report = evaluate(truth=pairs("1 a"), predictions=pairs("other a 0.4"), output=tmp_path)
    page = browse(report.path, "#at=thresholds")
    assert page.locator("#summary h3").first.inner_text() == "In doubt"
    assert page.locator("h2 + .doubt").count() == 3
    assert "No threshold is advised" in page.inner_text("#curve")
    assert "Nothing can be promised" in page.inner_text("#points")
    assert "University of Washington" in page.text_content("footer")


@pytest.mark.skipif(not DATA.exists(), reason="the public data sets are absent")
def test_on_iptc_every_topic_that_has_errors_opens_to_them_and_to_a_curve(browse, tmp_path):
    topics, random = DATA / "iptc_media_topics.csv", np.random.default_rng(0)
    codes = pl.read_csv(topics)["topic"]
    scored = pl.DataFrame(
        {
            "article_id": np.arange(60_000) // 6,
            "topic": codes.sample(60_000, with_replacement=True, seed=0),
        }
    ).unique(maintain_order=True)
    is_true = random.random(scored.height) < 0.4
    models = {
        name: scored.with_columns(
            score=(0.3 + 0.4 * is_true + random.normal(0, 0.2, len(is_true))).clip(0, 1)
        )
        for name in ("old", "new")
    }
    report = evaluate(
        truth=scored.filter(is_true), predictions=models, topics=topics, output=tmp_path
    )
    assert Path(report.path, "report.html").stat().st_size < 5_000_000
    page = browse(report.path, "#at=topics&rows-sort=f1")
    assert page.locator("#topic-rows tbody button").count() == 15
    page.click("#topic-rows tbody button >> nth=0")
    assert page.locator("#topic-rows .examples li").count()
    page.get_by_text("See its curve").click()
    expect(page.locator("#curve svg")).to_be_visible()
