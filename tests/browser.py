"""Reports in headless Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def chromium():
    if (program := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(chromium):
    """Opens a report. A page must log no error, open no dialog and request nothing else."""
    faults, page = [], chromium.new_page(has_touch=True)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda sent: "/report.html" in sent.url or faults.append(sent))

    def open_report(folder, view=""):
        page.goto(Path(folder, "report.html").as_uri() + view)
        return page

    yield open_report
    page.close()
    assert not faults


def rows_of(page, part):
    lines = page.locator(f"#{part} tbody tr:not(.examples)").all_inner_texts()
    return [[cell.strip() for cell in line.split("\t")] for line in lines]
