"""Numbers and dates in `slices` are cut into ranges."""

from datetime import date

import polars as pl
import pytest

from tagscore import InputError
from tagscore.configs.load import load_config
from tagscore.inputs.values import UserColumn, round_edges
from tests.stories import Stories
from tests.support import codes, evaluate_quickly

RANGES = ["< 0.7", "0.7 to < 400", "0.7 to < 400", ">= 400", None, None]


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([-1, 0.7, 399.5, 400, None, float("nan")], dtype=pl.Float64),
        pl.Series([-1, 0.7, 399.5, 400, None, float("nan")], dtype=pl.Float32),
        pl.Series(["-1", "0,7", " 399.5", "4e2", "", "NA"]),
        pl.Series([0, 1, 399, 400, None, None]),
    ],
)
def test_a_range_has_its_lower_edge_and_not_its_upper(column):
    assert UserColumn(column, "file").as_range([0.7, 400], None).to_list() == RANGES


def test_a_number_that_may_be_in_the_thousands_is_refused():
    with pytest.raises(InputError, match="may have decimals or be in the thousands"):
        UserColumn(pl.Series(["1,500"]), "file").as_range([400], None)


@pytest.mark.parametrize(
    ("slices", "message"),
    [
        ([{"column": "n", "bins": [400, 100]}], "rising numbers or dates"),
        ([{"column": "n", "bins": ["inf"]}], "rising numbers or dates"),
        ([{"column": "n", "bins": [1], "by": "month"}], "both `by` and `bins`"),
        (["n", {"column": "n", "bins": [1]}], "there twice"),
    ],
)
def test_unsound_bins_are_refused(slices, message):
    with pytest.raises(InputError, match=message):
        load_config(truth="-", slices=slices)


def test_edges_are_the_roundest_numbers_between_their_cuts():
    assert round_edges([-3, 0.12, 0.12, 0.19, 1234, 1710]) == [0, 0.15, 1000, 1500]


def test_each_slice_has_its_own_bins_and_unbinned_numbers_are_a_warning():
    stories = Stories(200, days=2)
    number = pl.col("article_id")
    listed = stories.articles.with_columns(words=number, pages=number, author_id=number)
    slices = [
        {"column": "words", "bins": [50]},
        [{"column": "date", "bins": [date(2026, 3, 2)]}, {"column": "words", "bins": [120]}],
        *("pages", "author_id"),
    ]
    inputs = {"truth": stories.truth, "predictions": stories.truth, "articles": listed}
    report = evaluate_quickly(**inputs, slices=slices, dates={})
    rows = report.metrics.filter(pl.col("slice").str.ends_with("words"), metric="micro_f1")
    assert dict(rows.select("slice_value", "articles").rows()) == {
        "< 50": 50,
        ">= 50": 150,
        "< 2026-03-02/< 120": 100,
        ">= 2026-03-02/< 120": 20,
        ">= 2026-03-02/>= 120": 80,
    }
    assert report.findings.filter(code="unbinned_slice").height == 1
    assert "{column: pages, bins: [50, 100, 150]}" in codes(report)["unbinned_slice"]
