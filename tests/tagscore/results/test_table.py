from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl
import pytest

from tagscore import evaluate
from tagscore.results.catalog import TABLES
from tests.support import Tags


def change_the_rows(monkeypatch, name, change):
    table = TABLES[name]
    changed = replace(table, derive=lambda *read: change(table.derive(*read)))
    monkeypatch.setitem(TABLES, name, changed)


def test_a_misspelt_column_is_not_published(archive, monkeypatch):
    change_the_rows(monkeypatch, "traits", lambda rows: rows.rename({"value": "valeu"}))
    with pytest.raises(LookupError, match='traits lack "value"'):
        evaluate(**archive | {"traits": True})
    assert not Path(archive["output"], "runs").exists()


def test_a_fraction_is_not_cut_to_fit_a_whole_column(archive, monkeypatch):
    change_the_rows(monkeypatch, "inputs", lambda rows: rows.with_columns(files=0.5))
    with pytest.raises(TypeError, match=r"inputs\.files is declared as Int64, not Float64"):
        evaluate(**archive)


def test_a_column_that_a_stored_run_lacks_is_null():
    rows = TABLES["gates"].conform_stored(pl.LazyFrame({"gate": [1]})).collect()
    assert rows.schema == TABLES["gates"].schema
    assert rows.select("gate", "status").rows() == [(1, None)]


def test_every_table_has_one_row_per_key():
    tables = Tags.random(0, articles=22 * 60, days=22).tables
    tables["predictions"] = tables["predictions"].remove(date=date(2026, 3, 22))  # for shifts
    report = evaluate(
        **tables | {"predictions": dict.fromkeys(["old", "new"], tables["predictions"])},
        slices=["desk"],
        dates={},
        as_of="2026-03-22",
        gates=[{"metric": "micro_f1", "slice": "desk", "min": 0}],
    )
    for name, table in TABLES.items():
        keys = getattr(report, name).select("run_id", *table.key)
        assert keys.height == keys.n_unique(), name
        assert keys.height or name == "earlier_incidents", name
