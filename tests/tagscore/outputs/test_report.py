"""report.html in headless Chromium."""

import re
from pathlib import Path

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tagscore import evaluate
from tagscore.results.words import number
from tests.browser import PHONE, rows_of
from tests.support import HOSTILE, LONG_NAME, QUICK, command, pairs

RELEASED = Path(__file__).parents[2] / "promises/format-1/reports"
SHOWN_NAME = " ".join(LONG_NAME.split()) + " (t01)"


def test_the_first_screen_says_what_went_wrong_and_what_to_do(browse, bad_night):
    page = browse(bad_night.path)
    assert page.inner_text("#summary h2") == (
        "The one gate failed, and new did worse than usual on 10 March."
    )
    assert "new left 50% of the 300 articles of 10 March untagged" in page.inner_text("#summary")
    assert page.locator("#summary h3").all_inner_texts() == [
        *(
            "What failed",
            "The last day",
            "Which model is better",
            "Who is served worst",
            "Next step",
            "What did not fail",
        )
    ]
    assert page.locator("img").count() == 0


def test_the_weakest_slice_value_leads_to_its_topics_and_their_curves(browse, bad_night):
    page = browse(bad_night.path)
    assert rows_of(page, "slice-values")[0][0] == "source 7"
    page.click("#slice-values a >> nth=0")
    expect(page.locator("#topics-value")).to_have_value("source 7")
    expected = bad_night.topic_metrics.filter(model="new", slice_value="source 7", topic="t01")
    counts = map(str, expected.select("support", "fn", "fp").row(0))
    assert rows_of(page, "topic-rows")[0][:5] == [SHOWN_NAME, "new", *counts]

    page.click("#topic-rows tbody button >> nth=0")
    assert "a0-" in page.inner_text("#topic-rows .examples")
    page.get_by_text("See its curve").first.click()
    advised = bad_night.thresholds.filter(model="new", topic="t01")["threshold"].item()
    expect(page.locator("#curve svg")).to_contain_text(f"present 0.5advised {advised}")
    page.click("#curve summary")
    expect(page.locator("#curve table")).to_be_visible()
    at_present = next(row for row in rows_of(page, "curve") if row[0] == "0.5")
    assert at_present[3] == number(bad_night.value("f1", "new", topic="t01"))


def test_hovering_between_points_shows_the_nearest_date(browse, bad_night):
    page = browse(bad_night.path, "#at=time")
    page.locator("#timeline svg").scroll_into_view_if_needed()
    line = page.locator("#timeline .mark-line path").first.bounding_box()
    page.mouse.move(line["x"] + line["width"] * 4.3 / 9, line["y"] + 30, steps=3)
    day = bad_night.timeline.filter(
        pl.col("first_day").dt.day() == 5, period="day", metric="micro_f1", model="old"
    )
    tooltip = page.locator("#vg-tooltip-element")
    expect(tooltip).to_contain_text("2026-03-05")
    expect(tooltip).to_contain_text(f"old: {number(day['value'].item())} on 300 articles")


def test_a_search_finds_a_name_as_it_is_shown_and_survives_back(browse, bad_night):
    page = browse(bad_night.path)
    page.fill("#topics-search", SHOWN_NAME)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#topics-search")).to_have_value(SHOWN_NAME)
    assert [row[0] for row in rows_of(page, "topic-rows")] == [SHOWN_NAME] * 2

    page.fill("#topics-search", "onerror")
    assert [row[0] for row in rows_of(page, "topic-rows")] == [f"{HOSTILE} (t00)"] * 2


def test_show_more_keeps_open_examples_and_the_keyboards_place(browse, bad_night):
    page = browse(bad_night.path, "#at=topics&rows-sort=-support")
    page.click("#topic-rows tbody button >> nth=0")
    page.locator("#topic-rows .more").press("Enter")
    supports = [int(row[2].replace(",", "")) for row in rows_of(page, "topic-rows")]
    assert supports == sorted(bad_night.topic_metrics.filter(slice="all")["support"], reverse=True)
    assert page.locator("#topic-rows .examples").count() == 1
    expect(page.locator("#topic-rows tbody button").nth(15)).to_be_focused()


def test_confusions_have_a_column_for_each_model(browse, bad_night):
    page = browse(bad_night.path)
    worst = bad_night.confusions.sort("articles", descending=True).row(0, named=True)
    assert page.locator("#confusion-rows th").all_inner_texts()[1:] == ["old", "new"]
    assert rows_of(page, "confusion-rows")[0][1] == str(worst["articles"])


def test_on_a_phone_every_value_is_whole_and_in_sight(browse, bad_night):
    page = browse(bad_night.path, "#open=1:t01")
    page.set_viewport_size(PHONE)
    page.wait_for_function(f"() => document.documentElement.scrollWidth <= {PHONE['width']}")
    is_cut = "cell => cell.scrollWidth > cell.clientWidth + 1"
    assert page.locator("td, .scrolls").evaluate_all(f"all => all.filter({is_cut}).length") == 0


def test_it_passes_an_accessibility_check(browse, bad_night):
    results = Axe().run(browse(bad_night.path, "#open=1:t01"))
    assert results.violations_count == 0, results.generate_report()


def test_a_run_without_scores_dates_or_slices_has_only_their_sections(browse, tmp_path):
    truth = pl.DataFrame({"article_id": [1, 2], "topic": ["x\x0b", "constructor"]})
    models = {"__proto__": truth[:1], "items": truth[1:]}
    topics = ["x\x0b", "constructor", "parent"]
    report = evaluate(truth=truth, predictions=models, topics=topics, output=tmp_path, **QUICK)
    page = browse(report.path)
    assert page.locator("nav a").all_inner_texts() == ["Scorecard", "Topics", "Other findings"]
    assert rows_of(page, "topic-rows")[0][:2] == ["constructor", "__proto__"]
    assert re.search("neither true nor predicted.* as 0 in macro F1", page.inner_text("#scorecard"))


@pytest.mark.parametrize("role", ["truth", "predictions"])
def test_a_run_with_only_one_side_describes_its_tags(role, browse, tmp_path):
    report = evaluate(**{role: pairs("1 a", "1 b", "2 a")}, output=tmp_path)
    assert rows_of(browse(report.path), "traits")[0] == ["Topics per article", "1.50"]


def test_100000_topics_fit_in_5_megabytes(browse, tmp_path):
    topic = pl.format("a fairly long name, no. {}", "article_id")
    truth = pl.select(article_id=pl.int_range(100_000)).with_columns(topic=topic)
    report = evaluate(truth=truth, predictions=truth.gather_every(2), output=tmp_path, traits=False)
    assert Path(report.path, "report.html").stat().st_size < 5_000_000
    told = "of 100,000 topics, the costliest; all are in topic_metrics.parquet"
    assert told in browse(report.path).inner_text("#topics")


def test_a_released_run_is_drawn_and_stays_as_it_is(browse, tmp_path):
    before = {file: file.stat().st_mtime_ns for file in RELEASED.rglob("*")}
    shown = command("report", RELEASED, "--as-of", "2026-03-03", "--to", tmp_path / "report.html")
    assert shown.exit_code == 0
    assert before == {file: file.stat().st_mtime_ns for file in RELEASED.rglob("*")}
    metrics = pl.read_parquet(RELEASED / "latest/metrics.parquet")
    f1 = metrics.filter(model="live", slice="all", metric="micro_f1")["value"].item()
    page = browse(tmp_path)
    assert rows_of(page, "scorecard")[0][1].startswith(number(f1))
    expect(page.locator("#curve svg")).to_be_visible()


def test_report_names_the_nearest_date_and_never_writes_into_a_run(bad_night, tmp_path):
    output = Path(bad_night.path).parents[1]
    shown = command("report", output, "--as-of", "2026-03-12", "--to", tmp_path / "page.html")
    assert (shown.exit_code, "nearest date is 2026-03-10" in shown.output) == (2, True)
    shown = command("report", output, "--to", output / "latest/report.html")
    assert (shown.exit_code, "never changes" in shown.output) == (2, True)
