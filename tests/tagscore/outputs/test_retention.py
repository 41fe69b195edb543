"""`keep_days` deletes users' data, so above all these test what must stay."""

import shutil
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import polars as pl
import pytest

from tagscore import InputError, RunError, evaluate
from tagscore.outputs.postgres.loading import URL
from tagscore.outputs.retention import Expiry
from tagscore.runtime import storage
from tests.support import copy_run, evaluate_quickly, free_port, pairs, query, write_config

TAGS = {"truth": pairs("1 a", "2 a"), "predictions": pairs("1 a")}
DAYS = ["01-30", "01-31", "02-10", "02-27", "03-01", "03-02", "03-03", "03-08", "03-09"]


@pytest.fixture(scope="module")
def one_run(tmp_path_factory):
    return Path(evaluate_quickly(**TAGS, output=tmp_path_factory.mktemp("one_run")).path)


@pytest.fixture
def output(one_run, tmp_path):
    for day in DAYS:
        copy_run(one_run, tmp_path, f"2026-{day}")
    return tmp_path


def night(output, as_of="2026-03-10", **settings):
    return evaluate_quickly(**TAGS | {"keep_days": 2} | settings, output=output, as_of=as_of)


def dates_in(output):
    return sorted(folder.name[-5:] for folder in output.glob("runs/*"))


def test_recent_runs_and_each_months_last_stay(output, one_run):
    rerun = copy_run(one_run, output, "2026-01-31")
    others = copy_run(one_run, output, "2026-02-01", name="other")
    (output / "runs/notes").mkdir()
    report = night(output)
    assert dates_in(output) == ["01-31", "02-01", "02-27", "03-08", "03-09", "03-10", "notes"]
    assert rerun.exists() and others.exists()
    assert (output / "latest").resolve() == Path(report.path)


def test_it_is_off_by_default(output):
    night(output, keep_days=None)
    assert dates_in(output) == [*DAYS, "03-10"]


def test_what_a_gate_looks_back_to_stays_however_old(output):
    for day in ("03-03", "03-02"):  # without a value, so the gate looks past them
        file = next(output.glob(f"runs/*{day}/metrics.parquet"))
        pl.read_parquet(file).clear().write_parquet(file)
    gates = [{"metric": "micro_f1", "max_drop": 0.1, "against": "median_of_3"}]
    first = night(output, gates=gates, keep_days=0)
    assert dates_in(output) == ["01-31", "02-27", "03-01", "03-08", "03-09", "03-10"]
    assert night(output, gates=gates).gates["bound"].equals(first.gates["bound"])


def test_a_run_in_the_future_ages_no_other(output):
    night(output, "2062-01-01")
    assert len(dates_in(output)) == len(DAYS) + 1
    night(output)
    assert dates_in(output) == ["01-01", "01-31", "02-27", "03-08", "03-09", "03-10"]


def test_redoing_an_old_date_removes_nothing(output):
    assert Path(night(output, "2026-02-11").path).exists()
    assert len(dates_in(output)) == len(DAYS) + 1


def test_a_run_whose_name_cannot_be_read_stays(output):
    next(output.glob("runs/*02-10/runs.parquet")).write_bytes(b"")
    night(output)
    assert "02-10" in dates_in(output)


def test_a_kill_midway_leaves_no_half_run_in_view(output, monkeypatch):
    def dying(path, remove=storage.remove):
        if "-for-" in path:
            Path(path, "metrics.parquet").unlink()
            raise KeyboardInterrupt
        remove(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "remove", dying)
        night(output)
    assert len(dates_in(output)) == len(DAYS)
    assert query(output, "select count(distinct run_id) from metrics") == [(len(DAYS),)]


def test_postgres_follows_even_after_an_outage(output, one_run, database, monkeypatch):
    def loaded():
        return [day for (day,) in database.ask("select distinct as_of from metrics order by 1")]

    postgres = {"schema": database.schema}
    shutil.rmtree(next(output.glob("runs/*03-0[123]")))
    others = copy_run(one_run, output, "2026-02-01", name="other")
    night(output, postgres=postgres, keep_days=None)
    shutil.rmtree(others)
    shutil.rmtree(next(output.glob("runs/*01-31")))  # the database's last of January stays too
    with monkeypatch.context() as patch, pytest.raises(RunError, match="did not take it"):
        patch.setenv(URL, f"postgresql://tester@127.0.0.1:{free_port()}/postgres")
        night(output, postgres=postgres)
    night(output, postgres=postgres)
    kept = ["01-30", "01-31", "02-01", "02-27", "03-08", "03-09", "03-10"]
    assert [f"{day:%m-%d}" for day in loaded()] == kept


def test_night_after_night_only_the_last_days_and_months_ends_are_left():
    run_ids, numbers = [], count()
    for day in (date(2025, 11, 20) + timedelta(days) for days in range(80)):
        run_ids.append(f"{next(numbers):04}-for-{day}")
        expired = Expiry("news", day - timedelta(1), set()).expired(run_ids)
        run_ids = [run_id for run_id in run_ids if run_id not in expired]
    assert [run_id[-5:] for run_id in run_ids] == ["11-30", "12-31", "01-31", "02-06", "02-07"]


def test_a_months_last_sound_run_stays_beside_a_damaged_one(output):
    file = next(output.glob("runs/*02-27/metrics.parquet"))
    file.write_bytes(b"PAR1" + bytes(600) + file.read_bytes()[604:])
    night(output)
    assert dates_in(output) == ["01-31", "02-10", "02-27", "03-08", "03-09", "03-10"]


def test_the_runs_of_another_config_with_the_same_stem_stay(archive, tmp_path):
    for desk, days in {"sport": ["03-04", "03-05"], "culture": ["03-06", "03-20"]}.items():
        (tmp_path / desk).mkdir()
        config = write_config(tmp_path / desk, **archive, keep_days=5)
        for day in days:
            evaluate(config, as_of=f"2026-{day}")
    assert dates_in(Path(archive["output"])) == ["03-04", "03-05", "03-20"]


def test_false_is_not_zero_days(output):
    with pytest.raises(InputError, match=r"keep_days.*number of days"):
        night(output, keep_days=False)


def test_a_run_stays_until_postgres_has_it(output, database, monkeypatch):
    postgres, before = {"schema": database.schema}, set(dates_in(output))
    with monkeypatch.context() as patch, pytest.raises(RunError, match="did not take it"):
        patch.setenv(URL, f"postgresql://tester@127.0.0.1:{free_port()}/postgres")
        night(output, postgres=postgres)
    assert before <= set(dates_in(output))
    for _ in range(2):  # the first loads them
        night(output, postgres=postgres)
    assert "01-30" in before - set(dates_in(output))
