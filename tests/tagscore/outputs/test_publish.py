"""The views and the PostgreSQL copy, against a real server."""

import os
import secrets
import shutil
import signal

import polars as pl
import pytest
from adbc_driver_postgresql import dbapi

from tagscore import RunError, evaluate
from tagscore.configs.load import load_config
from tagscore.outputs.postgres import session
from tagscore.outputs.postgres.loading import URL, load_postgres
from tagscore.outputs.store import published_runs
from tagscore.results.catalog import TABLES
from tagscore.results.views import VIEWS
from tests.support import command, evaluate_quickly, free_port, pairs, query, write_config

TRUTH = pairs("1 a", "2 a", "3 a", "4 b")


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Two dates, the second of them run twice, and then an earlier date."""
    output = tmp_path_factory.mktemp("history")
    for day, found in [(2, 4), (3, 0), (3, 1), (1, 2)]:
        model = TRUTH[:found].with_columns(score=0.9).vstack(pairs("1 b 0.1"))
        evaluate(
            truth=TRUTH, predictions=model, output=output, as_of=f"2026-03-0{day}", report=False
        )
    return output


ANSWERS = {
    "select value from metric_history where metric = 'micro_recall' order by as_of": [
        *((0.5,), (1,), (0.25,))
    ],
    "select value from latest_metrics where metric = 'micro_recall'": [(0.25,)],
    "select topic, tp from latest_topic_metrics order by topic": [("a", 1), ("b", 0)],
    "select count(*) from latest_runs": [(1,)],
    "select topic, f1 from latest_topics order by cost_rank": [("a", 0.5), ("b", 0)],
    "select topic, f1_change, cost_change from topic_changes order by topic": [
        *(("a", -0.5, 2), ("b", -1, 1))
    ],
}


@pytest.mark.parametrize("sql", ANSWERS)
def test_a_rerun_replaces_its_date_in_the_views(sql, history):
    assert query(history, sql) == ANSWERS[sql]


def test_sums_intervals_and_repeated_names_print_plainly(history):
    sql = "select 0 a, sum(articles) a, interval 1 day from runs group by as_of order by as_of desc"
    assert query(history, sql) == [(0, 8, "1 day"), (0, 4, "1 day"), (0, 4, "1 day")]


def test_older_runs_may_lack_tables_and_columns(history, tmp_path):
    output = shutil.copytree(history, tmp_path / "out")
    oldest = min(output.glob("runs/*"))
    (oldest / "gates.parquet").unlink()
    pl.read_parquet(file := oldest / "metrics.parquet").drop("articles").write_parquet(file)
    sql = "select articles from metrics where metric = 'micro_f1' order by run_id"
    assert query(output, sql) == [(None,), (4,), (4,), (4,)]
    assert query(output, "select count(*) from gates") == [(0,)]


@pytest.fixture
def load(database, history):
    """Loads the history into the test's schema, and returns what went wrong."""
    section = {"schema": database.schema}
    config = load_config(truth="-", predictions="-", output=history, postgres=section)
    return lambda: load_postgres(config, published_runs(config.output)[-1], None)


def test_postgres_holds_the_same_tables_and_views_after_two_loads(database, load, history):
    assert (load(), load()) == (None, None)
    counts = " union all ".join(
        f"select '{name}', count(*) from {name}" for name in [*TABLES, *VIEWS]
    )
    assert dict(database.ask(counts)) == dict(query(history, counts))
    for sql, answer in ANSWERS.items():
        assert database.ask(sql) == answer
    assert database.ask("select col_description('metrics'::regclass, 3)") == [
        ("The date that the run is for.",)
    ]


def test_a_table_gains_a_column_and_keeps_its_rows(database, load):
    load()
    database.ask("alter table traits drop column value cascade")
    assert load() is None
    assert database.ask("select count(*), count(value) from traits") == [(4 * 2 * 13, 0)]
    assert database.ask("select count(*), count(value) from latest_traits") == [(2 * 13, 0)]


def test_a_latest_view_gains_the_columns_that_examples_do(database, archive):
    for columns in ([], ["desk"]):
        evaluate(
            **archive | {"examples": {"columns": columns}}, postgres={"schema": database.schema}
        )
    assert database.ask("select distinct desk from latest_examples order by 1") == [
        *(("city",), ("sport",))
    ]


def test_a_load_neither_waits_for_readers_nor_shows_half_a_run(database, load):
    load()
    database.ask("delete from runs where as_of = '2026-03-01'")
    database.ask("alter table thresholds add constraint refuse check (as_of > '2026-03-01')")
    assert "did not take it" in load()
    assert database.ask("select count(distinct run_id) from metrics") == [(3,)]

    database.ask("alter table thresholds drop constraint refuse")
    database.ask("begin")
    database.ask("select count(*) from latest_topics, metric_history")
    assert load() is None
    database.ask("commit")
    assert database.ask("select count(*) from runs") == [(4,)]


def test_when_the_database_is_down_the_next_run_catches_up(
    database, postgres_server, archive, tmp_path, monkeypatch
):
    config = write_config(tmp_path, **archive, postgres={"schema": database.schema})
    line = "evaluate", config, "--no-prefect"
    monkeypatch.setenv(URL, f"postgresql://tester:hunter2@127.0.0.1:{free_port()}/postgres")
    shown = command(*line)
    assert shown.exit_code == 1
    assert "hunter2" not in shown.output
    monkeypatch.setenv(URL, postgres_server)
    assert command(*line).exit_code == 0
    assert database.ask("select count(*) from runs where config not like '%hunter2%'") == [(2,)]


def test_a_run_that_does_not_load_is_named_and_stops_no_later_one(database, tmp_path, caplog):
    long_name = "é" * 40
    articles = pl.DataFrame(
        {"article_id": ["1"], long_name: "x", f"{long_name}2": "y", "xmin": "z"}
    )
    settings = {"predictions": pairs("1 a"), "articles": articles, "output": tmp_path}
    settings["postgres"] = {"schema": database.schema}
    settings["examples"] = {"columns": articles.columns[1:]}
    with pytest.raises(RunError, match="too long to index"):
        evaluate_quickly(
            **settings, truth=pairs(f"1 {secrets.token_hex(3000)}"), as_of="2026-03-01"
        )
    for day in ("2026-03-02", "2026-03-03"):
        evaluate_quickly(**settings, truth=pairs("1 b"), as_of=day)
    assert "still lacks the run" in caplog.text and "-for-2026-03-01" in caplog.text
    assert database.ask("select count(*) from runs") == [(2,)]
    assert database.ask("select * from latest_examples")[0][-3:] == ("x", "y", "z")


def test_a_server_that_stalls_after_login_is_given_up(database, load, monkeypatch):
    def stall(self, run=session.Session.transaction):
        [(stalled[0],)] = self.ask("select pg_backend_pid()")
        os.kill(stalled[0], signal.SIGSTOP)
        return run(self)

    stalled = [None]
    monkeypatch.setattr("tagscore.runtime.postgres.ANSWER_SECONDS", 1)
    monkeypatch.setattr(session.Session, "transaction", stall)
    try:
        assert "did not answer for 1 seconds" in load()
    finally:
        os.kill(stalled[0], signal.SIGCONT)


@pytest.mark.parametrize(
    "theirs", ["table metrics (host text)", "view daily_runs as select 1 as a"]
)
def test_what_somebody_else_has_under_one_of_our_names_is_left_alone(theirs, database, load):
    database.ask(f"create schema {database.schema}")
    database.ask(f"create {theirs}")
    assert f"{database.schema}.{theirs.split()[1]} is not tagscore's" in load()
    columns = (
        f"select count(*) from information_schema.columns where table_schema = '{database.schema}'"
    )
    assert database.ask(columns) == [(1,)]


def test_text_arrives_whole_in_a_database_of_another_encoding(
    database, postgres_server, monkeypatch, tmp_path
):
    database.ask("create database latin encoding 'LATIN1' locale 'C' template template0")
    url = postgres_server.removesuffix("postgres") + "latin"
    monkeypatch.setenv(URL, url)
    evaluate_quickly(
        truth=pairs("1 Köln"), predictions=pairs("1 Köln"), output=tmp_path, postgres={}
    )
    with dbapi.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("select length(topic) from tagscore.topic_metrics")
        assert cursor.fetchall() == [(4,)]


def test_a_long_article_id_loads(database, tmp_path):
    article = secrets.token_hex(2000)
    settings = {"postgres": {"schema": database.schema}, "output": tmp_path, "examples": True}
    evaluate_quickly(truth=pairs(f"{article} a"), predictions=pairs(f"{article} b"), **settings)
    assert database.ask("select article_id from examples") == [(article,)] * 2


def test_runs_can_be_deleted_under_logical_replication(database, load):
    assert load() is None
    database.assert_deletes_replicate()
