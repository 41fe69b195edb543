"""The rows behind a run's numbers. test_any_night.py adds them up under any config."""

from datetime import date
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tagscore import InputError, details
from tagscore.drilldown import article_texts
from tagscore.runtime import storage
from tests.support import HOSTILE, command, pairs, query, save, write_config

LISTED = pl.DataFrame(
    {
        "article_id": ["1", "2", "3", "4", "4"],
        "date": [date(2026, 3, day) for day in (1, 2, 3, 3, 3)],
        "words": [50, 500, None, 90, 90],
        "Model": ["a", "b", "c", "d", "d"],
        "text": [HOSTILE, "two", None, "later", "earlier"],
    }
)
SETTINGS = {
    "truth": pairs("1 a", "1 b", "2 a", "3 a"),
    "predictions": {
        "live": pairs("1 a", "2 a", "2 c"),
        "shadow": {
            "path": pairs("1 b 0.9", "2 a 0.2", "2 b 0.1", "3 a 0.75"),
            "since": "2026-03-02",
        },
    },
    "articles": LISTED,
    "dates": {},
    "slices": [{"column": "words", "bins": [100]}],
    "examples": {"columns": ["Model", "text"]},
}


def test_articles_cells_and_flips_are_the_same_in_python_and_in_sql(tmp_path, monkeypatch):
    monkeypatch.setattr(article_texts, "_BYTES_BESIDE_TEXT", 10**9)  # so that there are many parts
    found = details(**SETTINGS, to=tmp_path / "rows")
    articles = found.articles.filter(model="live").drop("model", "day", "weight").collect()
    assert articles.sort("article_id").to_dict(as_series=False) == {
        "article_id": ["1", "2", "3", "4"],
        "tp": [1, 1, 0, 0],
        "fp": [0, 1, 0, 0],
        "fn": [1, 0, 1, 0],
        "words": ["< 100", ">= 100", None, "< 100"],
        "Model_": ["a", "b", "c", "d"],
        "text": [HOSTILE, "two", None, "earlier"],
    }
    assert found.cells.filter(model="shadow").drop("model").sort("article_id").collect().rows() == [
        ("2", "a", True, False, 0.2),
        ("3", "a", True, True, 0.75),
    ]
    flips = [
        ("shadow", "live", "2", "a", "broken"),
        ("shadow", "live", "2", "c", "fixed"),
        ("shadow", "live", "3", "a", "fixed"),
    ]
    assert sorted(found.flips.collect().rows()) == flips
    assert query(tmp_path / "rows", "from flips order by all") == flips


def test_since_and_until_narrow_the_days_and_the_run_is_left_alone(archive, tmp_path):
    config = write_config(tmp_path, **archive, dates={"lag_days": 1, "truth_lag_days": 2})
    days = "--since", "2026-03-02", "--until", "2026-03-02"
    shown = command("details", config, "--to", tmp_path / "rows", *days)
    assert "20 judged articles" in shown.stdout
    assert query(tmp_path / "rows", "select distinct day from articles") == [("2026-03-02",)]
    assert query(tmp_path / "rows", "select count(*) from flips") == [(0,)]
    assert not Path(archive["output"]).exists() and not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dates": None, "predictions": pairs("1 a"), "since": "2026-03-01"}, "Name their column"),
        ({"since": "2026-03-03", "until": "2026-03-02"}, "no judged day from"),
        ({"truth": None}, "needs `truth`"),
        ({"topics": ["a"]}, "that `topics` does not list"),
    ],
)
def test_what_cannot_be_answered_leaves_nothing(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        details(**SETTINGS | settings, to=tmp_path / "rows")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("to", ["mine", "mine/cells/part-0.parquet", "truth/details"])
def test_it_takes_no_place_of_the_users(to, archive, tmp_path):
    save({"mine/cells/part-0.parquet": "mine"}, tmp_path)
    with pytest.raises(InputError, match=r"left as it is|would be read with it"):
        details(**archive, to=tmp_path / to)
    assert (tmp_path / "mine/cells/part-0.parquet").read_text() == "mine"


def test_earlier_details_are_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    def write(*predicted):
        return details(truth=pairs("1 a"), predictions=pairs(*predicted), to=tmp_path)

    def dying(*_, **__):
        raise KeyboardInterrupt

    write("1 a")
    cells = write("1 b").cells.collect()
    assert cells["topic"].to_list() == ["a", "b"]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "read_batches", dying)
        write("1 c")
    assert_frame_equal(pl.read_parquet(tmp_path / "cells"), cells)

    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"holds notes\.txt"):
        write("1 a")
