import csv
import io
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest

from tagscore import evaluate
from tests.support import EVERY_TABLE, command, pairs, query, write_config


@pytest.mark.long
def test_the_demo_shows_two_models_two_incidents_and_a_hidden_weak_group(tmp_path, monkeypatch):
    monkeypatch.setattr("tagscore.demo._NIGHTS", 3)
    monkeypatch.chdir(tmp_path)
    shown = command("demo", tmp_path, "--no-prefect")
    assert shown.exit_code == 0
    for words in ("Predicting nothing", "beyond noise", "Topics with most errors", "report.html"):
        assert words in shown.stdout
    assert query(tmp_path / "reports", "select model from gates where not passed") == [
        ("candidate",)
    ]
    incidents = "select model, slice_value, topic, status from latest_incidents order by model"
    assert query(tmp_path / "reports", incidents) == [
        *(("candidate", "all", None, "recovered"), ("live", "German", "football", "open"))
    ]
    bad_night = next(tmp_path.glob(f"reports/runs/*-for-{date.today() - timedelta(1)}/report.html"))
    assert str(bad_night.relative_to(tmp_path)) in shown.stdout
    assert '"football" is no longer found' in " ".join(shown.stdout.split())

    assert "`tagscore explain newsroom.yaml` looks for" in " ".join(shown.stdout.split())
    explained = " ".join(command("explain", "newsroom.yaml").stdout.split())
    assert "candidate loses on articles with source wire and words of 1,500 or more" in explained


def test_bad_input_exits_2_and_publishes_nothing(archive, tmp_path):
    shown = command("evaluate", write_config(tmp_path, **archive), "--no-prefect", "--truth", "no")
    assert (shown.exit_code, shown.stdout) == (2, "")
    assert "there are no files at" in shown.stderr
    assert not Path(archive["output"], "runs").exists()


def test_a_date_at_the_end_of_the_calendar_is_refused(archive, tmp_path):
    config = write_config(tmp_path, **archive, dates={})
    for day in ("9999-12-31", "0001-01-01"):
        shown = command("evaluate", config, "--no-prefect", "--as-of", day)
        assert shown.exit_code == 2 and f"cannot be for {day}" in shown.stderr


def test_a_failed_gate_publishes_and_exits_3(archive, tmp_path):
    config = write_config(tmp_path, **archive, gates=[{"metric": "micro_f1", "min": 0.99}])
    shown = command("evaluate", config, "--no-prefect", "--as-of", "2026-03-05")
    assert shown.exit_code == 3
    assert "(allowed: at least 0.990)" in shown.stderr
    assert pl.read_parquet(f"{archive['output']}/latest/gates.parquet")["passed"].item() is False


def test_the_plain_run_never_imports_prefect(archive):
    settings = archive | EVERY_TABLE
    code = f"import sys, tagscore; tagscore.evaluate(**{settings}); print('prefect' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_topics_are_neither_markup_nor_formulas(tmp_path):
    pairs("1 [red]x[/red]", "1 =1+1", "1 \x1b[2J").write_parquet(tmp_path / "truth.parquet")
    pairs("1").write_parquet(tmp_path / "none.parquet")
    config = write_config(tmp_path, truth="truth.parquet", predictions="none.parquet")
    shown = command("evaluate", config, "--no-prefect").stdout
    assert "[red]x[/red]" in shown
    assert "\x1b" not in shown
    sql = "select topic, -1 as number from latest_topics"
    printed = command("query", tmp_path / "reports", sql, "--format", "csv").stdout
    assert ["'=1+1", "-1"] in list(csv.reader(io.StringIO(printed)))


def test_a_wrong_query_lists_what_there_is(archive):
    evaluate(**archive)
    shown = command("query", archive["output"], "select * from nothing")
    assert shown.exit_code == 2
    assert "latest_topics" in shown.stderr


def test_help_has_the_fields_terms_and_gives_a_flag_no_type():
    shown = " ".join((command("--help").stdout + command("evaluate", "--help").stdout).split())
    assert "ground truth" in shown and "false positives" in shown
    assert "<bool>" not in shown and "... " not in shown.partition("Commands:")[2]
