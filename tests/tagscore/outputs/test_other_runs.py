"""No run in the output, however it got there, stops the next one or misleads in silence."""

import shutil
from pathlib import Path

import pytest

from tests.support import codes, command, evaluate_quickly, pairs, query, write_config

TAGS = {"truth": pairs("1 a", "2 a"), "predictions": pairs("1 a")}
GATES = [{"metric": "micro_f1", "max_drop": 0.1, "against": "median_of_3"}]


@pytest.fixture(scope="module")
def two_dates(tmp_path_factory):
    output = tmp_path_factory.mktemp("two_dates")
    for day in ("2026-03-01", "2026-03-02"):
        evaluate_quickly(**TAGS, output=output, as_of=day)
    return output


@pytest.fixture
def output(two_dates, tmp_path):
    return shutil.copytree(two_dates, tmp_path / "out", symlinks=True)


@pytest.mark.parametrize(("table", "length"), [("metrics", 0), ("runs", 0), ("metrics", 900)])
def test_a_cut_file_is_named_and_its_run_passed_over(table, length, output, caplog):
    file = min(output.glob(f"runs/*/{table}.parquet"))
    file.write_bytes(file.read_bytes()[:length])
    report = evaluate_quickly(**TAGS, output=output, as_of="2026-03-03", gates=GATES, report=True)
    assert str(file) in codes(report)["damaged_run"]
    assert report.gates["status"].item() == "passed"
    assert "the output needs a look" in str(report)

    caplog.clear()
    assert query(output, "select count(distinct as_of) from metric_history") == [(2,)]
    assert f"{file} is damaged" in caplog.text
    assert query(output, "select count(*) from latest_traits") == [(0,)]


@pytest.mark.parametrize("table", ["topic_metrics", "metrics"])
def test_damage_within_a_file_is_named_too(table, output):
    file = max(output.glob(f"runs/*/{table}.parquet"))
    file.write_bytes(b"PAR1" + bytes(1000) + file.read_bytes()[1004:])
    report = evaluate_quickly(**TAGS, output=output, as_of="2026-03-03", gates=GATES)
    assert str(file) in codes(report)["damaged_run"]
    refusal = command("query", output, f"select * from {table}").stderr
    assert f"{file}isdamaged" in "".join(refusal.split())


def test_a_deleted_table_is_damage(output):
    file = max(output.glob("runs/*/metrics.parquet"))
    file.unlink()
    report = evaluate_quickly(**TAGS, output=output, as_of="2026-03-03")
    assert str(file) in codes(report)["damaged_run"]


def test_a_damaged_rerun_does_not_revive_the_run_that_it_replaced(output):
    settings = TAGS | {"output": output}
    bad = settings | {"predictions": pairs("1 b")}
    evaluate_quickly(**bad, as_of="2026-03-03")
    Path(evaluate_quickly(**settings, as_of="2026-03-03").path, "metrics.parquet").write_bytes(b"")
    assert query(output, "select count(distinct as_of) from metric_history") == [(2,)]
    gates = [{"metric": "micro_f1", "max_drop": 0.1}]
    assert not evaluate_quickly(**bad, as_of="2026-03-04", gates=gates).passed


def test_later_runs_say_how_to_withdraw_one_from_the_future(output):
    settings = TAGS | {"output": output}
    future = evaluate_quickly(**settings, as_of="2062-01-01").path
    assert f"To withdraw it, remove {future}" in codes(evaluate_quickly(**settings))["future_run"]
    shutil.rmtree(future)
    report = evaluate_quickly(**settings)
    assert "future_run" not in codes(report)
    assert (output / "latest").resolve() == Path(report.path)


def test_two_configs_with_one_stem_are_named(archive, tmp_path):
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        config = write_config(tmp_path / folder, **archive)
        shown = " ".join(command("evaluate", config, "--no-prefect").stdout.split())
        assert ("replace each other's nights" in shown) == (folder == "two")
