"""report.html in headless Chromium."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from tagscore import evaluate
from tests.support import Tags, pairs

HOSTILE = "</script><img src=x onerror=alert(1)>&{{7*7}}"


@pytest.fixture
def browse():
    """Opens a report. A page must log no error, open no dialog and request nothing else."""
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda sent: sent.url.endswith("/report.html") or faults.append(sent))

        def open_report(report):
            page.goto(Path(report.path, "report.html").as_uri())
            return page

        yield open_report
    assert not faults


def test_a_first_run_draws_the_trend_of_the_articles_dates(browse, tmp_path):
    tables = Tags.random(0, articles=300, days=150).tables
    page = browse(evaluate(**tables, dates={}, as_of="2026-07-28", output=tmp_path))
    for period in ("day", "month"):
        assert page.get_by_text(f"Micro F1 by the articles' {period}").count() == 1
    assert page.get_by_text("run by run").count() == 0


def test_a_full_report_searches_sorts_and_fits_a_phone(browse, tmp_path):
    tags = Tags.random(0)
    tags.topics[0] = HOSTILE
    tags.articles = tags.articles.with_columns(pl.col("desk").replace("city", HOSTILE))
    settings = tags.write(tmp_path) | {"slices": ["desk"], "output": tmp_path / "out"}
    model = settings["predictions"]
    settings["predictions"] = {"old": model, HOSTILE: {"path": model, "threshold": 0.3}}
    evaluate(**settings, as_of="2026-03-03", report=False)
    page = browse(evaluate(**settings, as_of="2026-03-04", examples={"columns": ["desk"]}))
    assert page.locator("h2").all_inner_texts()[1:] == [
        *("Scorecard", "Trend", "Model comparison", "Topics", "Slices", "Thresholds", "Imbalance")
    ]
    assert page.locator("img").count() == 0

    topics = page.locator("#topics tbody tr td:first-child")
    page.click("th[data-key=support] button")
    assert {topics.first.inner_text(), topics.last.inner_text()} == {HOSTILE, "t05"}
    page.fill("#search", "onerror")
    assert topics.all_inner_texts() == [HOSTILE] * 2
    topics.first.click()
    assert "a0-" in page.locator("#topics tbody").inner_text()

    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_names_that_xml_or_javascript_mind_are_drawn(browse, tmp_path):
    truth = pl.DataFrame({"article_id": [1, 2], "topic": ["x\x0b", "constructor"]})
    models = {"__proto__": truth[:1], "items": truth[1:]}
    page = browse(evaluate(truth=truth, predictions=models, output=tmp_path))
    assert "constructor" in page.locator("svg").nth(1).text_content()


def test_sections_without_data_are_absent(browse, tmp_path):
    report = evaluate(truth=pairs("1 a"), predictions=pairs("1 a"), traits=False, output=tmp_path)
    assert browse(report).locator("h2").all_inner_texts()[1:] == ["Scorecard", "Topics"]


def test_100000_topics_fit_in_5_megabytes(browse, tmp_path):
    truth = pl.select(article_id=pl.int_range(100_000)).with_columns(topic="article_id")
    report = evaluate(truth=truth, predictions=truth.gather_every(2), output=tmp_path)
    assert Path(report.path, "report.html").stat().st_size < 5_000_000
    assert "costliest of 100,000 rows" in browse(report).inner_text("body")
