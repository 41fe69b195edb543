"""The demo's numbers are the same wherever its archive lies."""

import shutil
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from deltalake import write_deltalake

from tagscore import demo, evaluate
from tests.emulators import upload
from tests.support import assert_same_numbers

pytestmark = pytest.mark.long

TODAY = date(2026, 3, 10)
INPUTS = ("truth", "articles", "live", "candidate")


class Demo:
    def __init__(self, folder):
        self.folder = folder
        demo.write_archive(folder, TODAY)
        shutil.copy(Path(demo.__file__).parent / "configs/newsroom.yaml", folder)
        self.expected = self.run()

    def run(self, **settings):
        return evaluate(self.folder / "newsroom.yaml", as_of=TODAY, report=False, **settings)

    def rows(self, name):
        return pl.read_parquet(self.folder / "archive" / name, hive_partitioning=True)

    def assert_same_from(self, place, output, **settings):
        """`place` gives the input of a name."""
        truth, articles, *models = map(place, INPUTS)
        settings["predictions"] = dict(zip(INPUTS[2:], models, strict=True))
        report = self.run(truth=truth, articles=articles, output=output, **settings)
        assert_same_numbers(report, self.expected)


@pytest.fixture(scope="module")
def newsroom(tmp_path_factory):
    return Demo(tmp_path_factory.mktemp("demo"))


def test_from_an_object_store(newsroom, store):
    upload(newsroom.folder / "archive", store)
    newsroom.assert_same_from(lambda name: f"{store}/{name}", f"{store}/reports")


def test_from_delta(newsroom, tmp_path):
    def place(name):
        write_deltalake(tmp_path / name, newsroom.rows(name), partition_by="date")
        return tmp_path / name

    newsroom.assert_same_from(place, tmp_path / "reports")


def test_from_iceberg(newsroom, catalog, tmp_path):
    def place(name):
        rows = newsroom.rows(name).to_arrow()
        table = catalog.create_table(f"db.{name}", rows.schema)
        table.update_spec().add_identity("date").commit()
        table.append(rows)
        return {"catalog": "news", "table": f"db.{name}"}

    newsroom.assert_same_from(place, tmp_path / "reports")


def test_from_postgres(newsroom, database, tmp_path):
    topics = database.store("topics", pl.read_csv(newsroom.folder / "topics.csv"))
    newsroom.assert_same_from(
        lambda name: database.store(name, newsroom.rows(name)), tmp_path, topics=topics
    )
