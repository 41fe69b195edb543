"""What is particular to S3, on a mock."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from unittest.mock import Mock
from urllib.parse import unquote

import polars as pl
import pytest
import requests
from deltalake import write_deltalake

from tagscore import InputError, evaluate
from tagscore.configs.errors import NotReadyError
from tagscore.inputs.discover.listing import find_files
from tagscore.outputs import store
from tagscore.runtime import storage
from tests.support import (
    Tags,
    assert_same_numbers,
    command,
    evaluate_quickly,
    pairs,
    query,
    read_pairs,
    serving,
    write_config,
)


def test_a_run_on_s3_equals_a_local_one_and_is_incremental(s3, bucket, tmp_path, daily_shards):
    local = Tags.random(0, days=2).write(tmp_path)

    def upload(file):
        s3.upload_file(file, bucket, str(file.relative_to(tmp_path)))

    for file in tmp_path.rglob("*.parquet"):
        upload(file)
    remote = {name: f"s3://{bucket}/{name}" for name in [*local, "output"]} | {"report": False}
    assert_same_numbers(
        evaluate(**remote, as_of="2026-03-08"), evaluate(**local, as_of="2026-03-08")
    )

    file = tmp_path / "truth/date=2026-03-01/part-0.parquet"
    pl.read_parquet(file)[3:].write_parquet(file)
    upload(file)
    second = evaluate(**remote, as_of="2026-03-09")
    assert second.runs["shards_reused"].item() == 1
    assert_same_numbers(second, evaluate(**local, as_of="2026-03-09"))

    latest = s3.get_object(Bucket=bucket, Key="output/latest/runs.parquet")["Body"].read()
    assert pl.read_parquet(io.BytesIO(latest)).equals(second.runs)
    assert "hunter2" not in second.runs["config"].item()

    unfinished = "output/runs/20990101T000000000000Z-for-2099-01-01/metrics.parquet"
    s3.put_object(Bucket=bucket, Key=unfinished, Body=b"PAR1")
    sql = "select count(distinct run_id) as runs from metrics"
    printed = command("query", remote["output"], sql, "--format", "json").stdout
    assert json.loads(printed) == [{"runs": 2}]


def test_a_night_fetches_only_the_state_that_it_reads(bucket, tmp_path, set_sizes, monkeypatch):
    set_sizes(group_rows=1, block_parts=2)
    output = f"s3://{bucket}/out"
    settings = Tags.random(0, days=2).write(tmp_path) | {"output": output}
    first = evaluate_quickly(**settings)
    copy_file, open_file = Mock(wraps=storage.copy_file), Mock(wraps=storage.open_file)
    monkeypatch.setattr(storage, "copy_file", copy_file)
    monkeypatch.setattr(storage, "open_file", open_file)
    assert_same_numbers(evaluate_quickly(**settings), first, same_history=False)
    read = [call.args[0] for call in copy_file.mock_calls + open_file.mock_calls]
    entries = {path.split("/")[-2] for path in read if path.startswith(f"{output}/state/entries")}
    assert (len(entries), len(storage.children(f"{output}/state/entries"))) == (1, 5)


def test_old_runs_go_with_their_mark_first_and_the_report_opens(s3, bucket, tmp_path, monkeypatch):
    def dying(path, remove=storage.remove):
        if path.endswith("-for-2026-03-01"):
            raise KeyboardInterrupt
        remove(path)

    output = f"s3://{bucket}/out"
    settings = {"truth": pairs("1 a"), "predictions": pairs("1 a"), "output": output}
    evaluate_quickly(**settings, as_of="2026-03-01")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "remove", dying)
        evaluate_quickly(**settings, as_of="2026-03-05", keep_days=1, report=True)
    assert query(output, "select distinct as_of from metrics") == [("2026-03-05",)]
    assert s3.head_object(Bucket=bucket, Key="out/latest/report.html")["ContentType"] == "text/html"

    monkeypatch.setattr(store, "is_abandoned", lambda _: True)
    evaluate_quickly(**settings, as_of="2026-03-09", keep_days=1)
    assert [name[-5:] for name in storage.children(f"{output}/runs")] == ["03-09"]


def test_each_bucket_is_asked_in_its_own_region(s3, monkeypatch):
    class Regions(BaseHTTPRequestHandler):
        """Each bucket is named after its region, and S3's answer to any other is a redirect."""

        def do_HEAD(self):
            region = self.path.split("/")[1]
            self.send_response(200 if f"/{region}/s3/" in self.headers["Authorization"] else 301)
            self.send_header("x-amz-bucket-region", region)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with serving(Regions) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        assert all(storage.is_file(f"s3://{region}/a") for region in ("eu-west-1", "us-east-1"))


def test_a_listing_goes_past_1000_objects(s3, bucket):
    keys = [f"truth/n={number}/0.parquet" for number in range(1005)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda key: s3.put_object(Bucket=bucket, Key=key), keys))
    assert len(find_files("truth", f"s3://{bucket}/truth").ready) == 1005


def test_objects_that_mark_folders_are_no_data_and_a_double_slash_is_named(s3, bucket):
    for key in ("t", "t/d=1", "t/d=2/"):
        s3.put_object(Bucket=bucket, Key=key)
    s3.put_object(Bucket=bucket, Key="t/d=1/0.csv", Body=b"article_id,topic\n1,a\n")
    assert read_pairs(f"s3://{bucket}/t") == [{"article_id": "1", "topic": "a"}]
    s3.put_object(Bucket=bucket, Key="t/d=2//0.csv", Body=b"article_id,topic\n2,a\n")
    with pytest.raises(InputError, match=r"d=2//0\.csv has // in its key"):
        read_pairs(f"s3://{bucket}/t")


def test_rights_that_end_at_a_prefix_are_enough_to_wait_and_to_read(s3, bucket, monkeypatch):
    class OnlyThePrefix(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(self.path)
            status, headers, body = 403, {"Content-Length": "0"}, b""
            if path.startswith(f"/{bucket}/data") or "prefix=data" in path:
                asked = {key: self.headers[key] for key in ("Authorization", "Range")}
                answer = requests.request(self.command, moto + self.path, headers=asked)
                status, headers, body = answer.status_code, answer.headers, answer.content
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_HEAD = do_GET  # noqa: N815

    moto = s3.meta.endpoint_url
    with serving(OnlyThePrefix) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        with pytest.raises(NotReadyError):
            read_pairs(f"s3://{bucket}/data")
        s3.put_object(Bucket=bucket, Key="data/0.csv", Body=b"article_id,topic\n1,a\n")
        assert read_pairs(f"s3://{bucket}/data") == [{"article_id": "1", "topic": "a"}]


def test_a_delta_table_at_an_endpoint_is_read_with_a_profile(bucket, tmp_path, monkeypatch):
    write_deltalake(f"s3://{bucket}/t", pairs("1 a"), storage_options={"allow_http": "true"})
    (tmp_path / "keys").write_text("[desk]\naws_access_key_id=a\naws_secret_access_key=b\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    monkeypatch.setenv("AWS_PROFILE", "desk")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert command("check", write_config(tmp_path, truth=f"s3://{bucket}/t")).exit_code == 0
