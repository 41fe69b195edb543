"""The dashboard's datasets, on a real PostgreSQL."""

from pathlib import Path

import polars as pl
import yaml

from tests.support import Tags, evaluate_quickly, pairs

FOLDER = Path(__file__).parents[2] / "configs/superset"


def read(kind):
    return {file.stem: yaml.safe_load(file.read_text()) for file in FOLDER.glob(f"{kind}/*")}


def shown_by(database):
    """Each dataset's rows."""
    shown = {}
    for name, dataset in read("datasets").items():
        columns = [column["column_name"] for column in dataset["columns"]]
        rows = database.ask(f"select {', '.join(columns)} from ({dataset['sql']}) as dataset")
        shown[name] = pl.DataFrame(rows, columns, orient="row", infer_schema_length=None)
    return shown


def test_every_chart_is_on_the_dashboard_and_has_its_dataset():
    charts, places = read("charts").values(), read("dashboards")["tagscore"]["position"]
    placed = {place["meta"]["uuid"] for name, place in places.items() if name.startswith("CHART")}
    assert placed == {chart["uuid"] for chart in charts}
    datasets = {dataset["uuid"] for dataset in read("datasets").values()}
    assert {chart["dataset_uuid"] for chart in charts} <= datasets


def test_the_datasets_show_a_night_without_articles_and_a_gate_that_judged_nothing(
    database, tmp_path
):
    gates = [{"metric": "micro_f1", "min": 0}, {"metric": "micro_f1", "min": 0, "min_articles": 99}]
    settings = Tags.random(0).tables | {"gates": gates, "slices": ["desk"]}
    settings |= {"dates": {"recent": [1]}, "postgres": {"schema": database.schema}}
    first, _ = (
        evaluate_quickly(**settings, as_of=day, output=tmp_path)
        for day in ("2026-03-03", "2026-03-04")
    )
    shown = shown_by(database)

    last_day = first.metrics.filter(slice_value="last_1d", metric="micro_f1")["value"].item()
    assert shown["last_days"].sort("as_of")["value", "articles"].rows() == [
        (last_day, 20),
        (None, 0),
    ]
    assert set(shown["gates"].filter(night="latest")["outcome"]) == {"passed", "not judged"}
    assert set(shown["slices"].filter(part="all articles")["label"]) == {
        "desk: city",
        "desk: sport",
    }
    topics = shown["topics"].filter(night="2026-03-03", part="all articles")
    assert topics["cost"].sum() == first.topic_metrics.filter(slice="all")["cost"].sum()


def test_a_doubt_about_truth_shows_for_each_model_and_holds_back_a_difference(database, tmp_path):
    models = {"old": pairs("1 a"), "new": pairs("1 b")}
    truth = pairs("1 a", "2 a").with_columns(answer=pl.Series(["accept", "reject"]))
    evaluate_quickly(
        truth=truth, predictions=models, postgres={"schema": database.schema}, output=tmp_path
    )
    shown = shown_by(database)
    doubts = shown["findings"].filter("is_doubt", pl.col("message").str.contains("answer"))
    assert set(doubts["model"]) == {"old", "new"}
    assert set(shown["comparisons"]["beyond_noise"]) == {"in doubt"}
