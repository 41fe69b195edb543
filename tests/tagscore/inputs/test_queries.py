"""`sql` inputs, from a real PostgreSQL."""

import gc
import threading
from datetime import timedelta

import polars as pl
import pytest

from tagscore import InputError, RunError
from tagscore.configs.errors import NotReadyError
from tagscore.inputs.discover import queries
from tests.support import (
    FIRST_DAY,
    Tags,
    assert_same_numbers,
    command,
    evaluate_quickly,
    free_port,
    pairs,
    read_pairs,
    wait_until,
    write_config,
)

TAGS = Tags.random(0)
LAST_DAY = FIRST_DAY + timedelta(days=2)
URL = "TAGSCORE_POSTGRES_URL"


def asking(sql):
    return {"sql": sql, "url_env": URL}


def test_every_kind_of_change_equals_a_run_from_scratch(database, tmp_path, daily_shards):
    rows, settings = TAGS.tables["truth"].drop("date"), TAGS.write(tmp_path)

    def check(expected):
        truth = database.store("truth", expected)
        report = evaluate_quickly(**settings | {"truth": truth}, output=tmp_path / "out")
        assert_same_numbers(report, evaluate_quickly(**TAGS.tables | {"truth": expected}))
        return report.runs.select("shards", "shards_reused").row(0)

    check(rows[1:])
    assert check(rows) == (3, 2)
    assert check(rows.reverse()) == (3, 3)
    check(rows.filter(pl.col("topic") != "t00"))


@pytest.mark.parametrize("kind", [pl.Date, pl.Datetime(time_zone="UTC")])
def test_rows_with_a_new_date_recount_nothing_else(kind, database, tmp_path, daily_shards):
    def night(tables):
        inputs = {name: database.store(name, rows) for name, rows in tables.items()}
        report = evaluate_quickly(**inputs, as_of=LAST_DAY, output=tmp_path)
        assert_same_numbers(report, evaluate_quickly(**tables, as_of=LAST_DAY))
        return report.runs.select("shards", "shards_reused").row(0)

    tables = {name: rows.cast({"date": kind}) for name, rows in TAGS.tables.items()}
    is_old = pl.col("date").dt.date() < LAST_DAY
    old_shards, _ = night({name: rows.filter(is_old) for name, rows in tables.items()})
    assert night(tables) == (old_shards + 1, old_shards)


def test_a_result_means_the_same_however_its_dates_cut_it(database, tmp_path):
    """They need not be the articles' own, and none is taken for a partition that is late."""
    days = ["null", "'infinity'", "'4000-01-01 BC'", "'2025-12-31'", "'2026-02-01'", "'2026-03-01'"]
    day = f"(array[{', '.join(days)}]::date[])[1 + right(topic, 1)::int]"
    table = database.store("truth", TAGS.tables["truth"])["sql"].split()[-1]
    truth = asking(f"select article_id, topic, {day} as date from {table}")
    settings = TAGS.write(tmp_path) | {"as_of": LAST_DAY, "missing_partitions": "error"}
    report = evaluate_quickly(**settings | {"truth": truth})
    assert_same_numbers(report, evaluate_quickly(**settings))
    assert report.inputs.filter(source="truth").select("partition", "files").rows() == [("all", 4)]


def test_rows_that_are_reshaped_stay_together(database):
    """Alone, the second day would be refused for its lack of the key."""
    answers = ['{"labels": ["a"]}', '{"error": "timeout"}']
    rows = pl.DataFrame({"article_id": ["1", "2"], "answer": answers, "at": [FIRST_DAY, LAST_DAY]})
    found = read_pairs(database.store("answers", rows), layout="list_text", topic="answer.labels")
    assert [row["topic"] for row in found] == ["a", None]


def test_the_same_rows_are_no_change(database, tmp_path):
    def night(seed):
        shuffled = {
            name: rows.sample(fraction=1, shuffle=True, seed=seed)
            for name, rows in TAGS.tables.items()
        }
        inputs = {name: database.store(name, rows) for name, rows in shuffled.items()}
        return evaluate_quickly(**inputs, output=tmp_path)

    first, second = night(1), night(2)
    assert second.runs.select("shards", "shards_reused").row(0) == (1, 1)
    assert_same_numbers(first, second)
    assert not [
        file for file in tmp_path.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()
    ]
    assert "hunter2" not in second.runs["config"].item()


def test_all_queries_see_one_moment(database, monkeypatch):
    def export_and_change(*arguments, export=queries._export):
        file = export(*arguments)
        database.ask("update tags set topic = topic || '!'")
        return file

    tags = database.store("tags", pairs("1 a"))
    monkeypatch.setattr(queries, "_export", export_and_change)
    assert evaluate_quickly(truth=tags, predictions=tags, topics=tags).value("micro_f1") == 1


def test_its_own_types_are_read(database):
    one = "00000000-0000-0000-0000-000000000001"
    sql = f"select '{one}'::uuid id, array['a', 'b'] topic, array[0.70, 0.2] score -- numeric"
    found = read_pairs(asking(f"{sql}\n; -- the end\n"), article="id")
    assert [(row["article_id"], row["topic"], row["score"]) for row in found] == [
        (one, "a", 0.7),
        (one, "b", 0.2),
    ]


def test_other_types_read_as_they_print(database):
    columns = {
        "12::numeric(10, 2)": "12",
        "'a'::char(5)": "a",
        "5::money": "5",
        "'1.2.3.4'::inet": "1.2.3.4/32",
        "interval '1 day'": "1 day",
        "'infinity'::date": None,
    }
    for value, text in columns.items():
        assert read_pairs(asking(f"select 1 as article_id, {value} as topic"))[0]["topic"] == text


def test_a_check_lists_the_fault_of_each_query(database, tmp_path):
    table = database.store("tags", pairs("1 a"))["sql"].split()[-1]
    models = {
        "writes": f"select * from {table} for update",
        "twice": "select 1 as a, 2 as a",
        "other": "select 1 as article_id, 'a' as tag",
    }
    predictions = {name: asking(sql) for name, sql in models.items()}
    shown = command("check", write_config(tmp_path, truth=asking("selec"), predictions=predictions))
    assert shown.exit_code == 2, shown.output
    for key in ("truth", *(f"predictions.{name}" for name in models)):
        assert f"{key}.sql" in shown.stderr
    with pytest.raises(InputError, match="read-only"):
        read_pairs(predictions["writes"])
    assert database.ask("select count(*) from tags") == [(1,)]


@pytest.mark.parametrize(
    "midway", ["(1 / (i - 300000))", "pg_terminate_backend(pg_backend_pid())", "pg_sleep(5)"]
)
def test_a_query_that_fails_or_stalls_midway_publishes_nothing(
    midway, database, tmp_path, monkeypatch
):
    monkeypatch.setattr(queries, "SILENCE_SECONDS", 2)
    topic = f"case when i = 300000 then {midway}::text else repeat('a', 100) end"
    sql = f"select i as article_id, {topic} as topic from generate_series(1, 300001) as i"
    with pytest.raises(RunError, match="nothing is published"):
        evaluate_quickly(truth=asking(sql), output=tmp_path)
    assert not (tmp_path / "runs").exists()
    gc.collect()  # which must not free a connection that still waits
    wait_until(lambda: not any("wait_for_it" in each.name for each in threading.enumerate()))


def test_no_rows_are_waited_for(database):
    with pytest.raises(NotReadyError, match="gives no rows"):
        read_pairs(asking("select 1 as article_id, 'a' as topic where false"))


@pytest.mark.parametrize("password", ["hunter2", "hun/ter2", "hunter2%zz"])
def test_a_password_is_not_shown(password, tmp_path, monkeypatch):
    url = f"postgresql://tester:{password}@127.0.0.1:{free_port()}/cms"
    monkeypatch.setenv(URL, url.replace("tester:hun/", "127.0.0.1:hun/"))
    for truth in (
        asking("select 1"),
        {"sql": "select 1", "url_env": url},
        {"catalog": url, "table": "a.b"},
        url,
    ):
        shown = command(
            "evaluate", write_config(tmp_path, truth=truth), "--no-prefect", "--verbose"
        )
        assert shown.exit_code in (1, 2)
        assert "truth" in shown.stderr and "ter2" not in shown.output


@pytest.mark.parametrize(
    "truth", [{"sql": "select 1"}, {"path": "a", "table": "b"}, {"article": "id"}]
)
def test_an_input_has_one_origin(truth):
    with pytest.raises(InputError, match="needs either `path`"):
        evaluate_quickly(truth=truth)


def test_a_path_overrides_a_query(tmp_path):
    config = write_config(tmp_path, truth=asking("select 1"), predictions=asking("select 1"))
    report = evaluate_quickly(config=config, truth=pairs("1 a"), predictions=pairs("1 a"))
    assert report.value("micro_f1") == 1
