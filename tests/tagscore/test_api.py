import doctest
import pydoc
from dataclasses import fields

import polars as pl

import tagscore
from tagscore.api import functions
from tagscore.results.catalog import TABLES


def test_a_report_has_a_described_field_for_every_table():
    names = [field.name for field in fields(tagscore.Report) if field.type is pl.DataFrame]
    assert names == list(TABLES)
    assert [name for name in names if f" {name}: " not in tagscore.Report.__doc__] == []


def test_help_shows_every_public_name_and_its_example_holds():
    shown = pydoc.render_doc(tagscore, renderer=pydoc.plaintext)
    for name in tagscore.__all__:
        assert getattr(tagscore, name).__doc__.splitlines()[0] in shown
    assert doctest.testmod(functions) == (0, 2)
