"""The three object stores, emulated on this machine with dummy keys, and an Iceberg catalog."""

import os
import sys
import uuid
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest
import requests

from tagscore.runtime import storage
from tests.support import BIN, free_port, is_listening, running, wait_until

# As it comes, it serves one request at a time, and Arrow keeps several downloads open.
_GOOGLE = """
import http.server, sys
http.server.HTTPServer = http.server.ThreadingHTTPServer
from gcp_storage_emulator.__main__ import main
main(["start", "--host", "127.0.0.1", "--port", sys.argv[1], "--in-memory", "--quiet"])
"""


@contextmanager
def _listening(*line, **options):
    """Its port is its last argument."""
    port = free_port()
    with running(*line, port, **options), pytest.MonkeyPatch.context() as patch:
        wait_until(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}", patch


@pytest.fixture(scope="session")
def s3():
    with _listening(BIN / "moto_server", "-H", "127.0.0.1", "-p") as (url, patch):
        patch.setenv("AWS_ENDPOINT_URL", url)
        patch.setenv("AWS_ACCESS_KEY_ID", "testing")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_METADATA_ENDPOINT", url)
        yield boto3.client("s3")


@pytest.fixture(scope="session")
def google():
    with _listening(sys.executable, "-c", _GOOGLE) as (url, patch):
        patch.setenv("STORAGE_EMULATOR_HOST", url)
        yield url


@pytest.fixture(scope="session")
def azure():
    program = BIN.parent / "node_modules/.bin/azurite-blob"
    if not program.exists():
        pytest.skip("Azurite is not installed")
    key = b64encode(b"hunter2").decode()
    flags = "--inMemoryPersistence --silent --skipApiVersionCheck --disableTelemetry"
    line = program, *flags.split(), "--blobHost", "127.0.0.1", "--blobPort"
    with _listening(*line, env=os.environ | {"AZURITE_ACCOUNTS": f"tester:{key}"}) as (url, patch):
        patch.setenv("AZURE_STORAGE_ENDPOINT", f"{url}/tester")
        patch.setenv("AZURE_STORAGE_ACCOUNT_KEY", key)
        yield


@pytest.fixture
def bucket(s3):
    s3.create_bucket(Bucket=(name := uuid.uuid4().hex))
    return name


@pytest.fixture(params=["s3a", "gs", "abfss"])
def store(request):
    """The URL of a new bucket in each."""
    name = uuid.uuid4().hex
    if request.param == "s3a":
        return f"s3a://{request.getfixturevalue('bucket')}"
    if request.param == "gs":
        endpoint = request.getfixturevalue("google")
        requests.post(f"{endpoint}/storage/v1/b", json={"name": name}).raise_for_status()
        return f"gs://{name}"
    request.getfixturevalue("azure")
    url = f"abfss://{name}@tester.dfs.core.windows.net"
    storage.resolve(url)[0].create_dir(name)
    return url


def upload(folder, url):
    for name in storage.walk(str(folder)):
        storage.copy_file(str(Path(folder, name)), f"{url.replace('s3a:', 's3:')}/{name}")


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    """It is called "news", and has the namespace "db"."""
    import pyiceberg.catalog
    from pyiceberg.utils.config import Config

    monkeypatch.setenv("PYICEBERG_CATALOG__NEWS__URI", f"sqlite:///{tmp_path}/catalog.db")
    monkeypatch.setenv("PYICEBERG_CATALOG__NEWS__WAREHOUSE", f"file://{tmp_path}/warehouse")
    monkeypatch.setattr(pyiceberg.catalog, "_ENV_CONFIG", Config())  # which it reads on import
    catalog = pyiceberg.catalog.load_catalog("news")
    catalog.create_namespace("db")
    return catalog
