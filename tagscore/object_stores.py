"""The object stores of Amazon, Google and Azure. No other module tells one from another."""

import errno
import json
import os
import re
from abc import ABC, abstractmethod
from datetime import timedelta
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from pyarrow import fs

_OTHER_SPELLINGS = {"s3a": "s3", "s3n": "s3", "gcs": "gs", "abfs": "abfss"}
_GCS_PATIENCE = timedelta(minutes=1)  # Arrow's own is a quarter of an hour for each request


class Store(ABC):
    form: str  # of its URLs, for messages
    host: str  # a pattern for what follows their scheme, up to the key
    version_key = "ETag"  # in an object's metadata; its value changes with the content
    failure: str  # in Arrow's text of any error of the service
    denial: str  # likewise, if rights are lacking
    lists_every_folder = True  # even those that are only the start of some keys

    @abstractmethod
    def connect(self, url: str) -> Any:
        """Arrow's file system, with the credentials and the endpoint of the environment."""

    def delta_options(self, url: str) -> dict[str, str]:
        """What deltalake needs to reach the same place as Arrow does."""
        return {}


class _S3(Store):
    form, host = "s3://bucket/key", r"[\w.-]+"
    failure, denial = "AWS Error", "AWS Error ACCESS_DENIED"

    @property
    def _endpoint(self) -> str | None:
        return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")

    def connect(self, url: str) -> Any:
        return _connect_to_s3(self._endpoint, urlsplit(url).netloc)

    def delta_options(self, url: str) -> dict[str, str]:
        options = {"aws_region": self.connect(url).region}
        if self._endpoint:  # with which it would pass over profiles and roles
            options |= {"AWS_FORCE_CREDENTIAL_LOAD": "true", **_delta_endpoint(self._endpoint)}
        return options


class _Google(Store):
    form, host = "gs://bucket/key", r"[\w.-]+"
    version_key = "generation"
    failure, denial = "google::cloud::Status(", "Status(PERMISSION_DENIED"
    lists_every_folder = False

    @property
    def _emulator(self) -> str | None:
        return os.environ.get("STORAGE_EMULATOR_HOST")

    def connect(self, url: str) -> Any:
        return _connect_to_google(self._emulator)

    def delta_options(self, url: str) -> dict[str, str]:
        if not self._emulator:
            return {}
        no_key = dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
        account = {"gcs_base_url": self._emulator, "disable_oauth": True, **no_key}
        return {"service_account_key": json.dumps(account), "allow_http": "true"}


class _Azure(Store):
    """A SAS token is not taken, since Arrow's errors would show it."""

    form = "abfss://container@account.dfs.core.windows.net/key"
    host = r"[a-z0-9-]+@[a-z0-9]+\.dfs\.core\.windows\.net"
    failure, denial = "Azure Error", "] 403 "

    @property
    def _endpoint(self) -> str | None:
        return os.environ.get("AZURE_STORAGE_ENDPOINT")

    def connect(self, url: str) -> Any:
        account = str(urlsplit(url).hostname).partition(".")[0]
        key = os.environ.get("AZURE_STORAGE_ACCOUNT_KEY")
        return _connect_to_azure(self._endpoint, account, key)

    def delta_options(self, url: str) -> dict[str, str]:
        return _delta_endpoint(self._endpoint) if self._endpoint else {}


_STORES = {"s3": _S3(), "gs": _Google(), "abfss": _Azure()}


def is_remote(path: str) -> bool:
    return "://" in path


def checked_url(url: str) -> str:
    """In the one spelling that is used from here on. No error quotes it: it may hold a secret."""
    scheme, _, rest = url.rstrip("/").partition("://")
    scheme = _OTHER_SPELLINGS.get(scheme, scheme)
    if not (scheme in _STORES and re.fullmatch(f"{_STORES[scheme].host}(/.*)?", rest)):
        *forms, last = (store.form for store in _STORES.values())
        raise ValueError(
            f"should be a local path, {', '.join(forms)} or {last}; credentials go in the "
            "environment"
        )
    if "//" in rest:
        raise ValueError("has // in its key, which cannot be read. Use single slashes")
    return f"{scheme}://{rest}"


def store_of(url: str) -> Store:
    return _STORES[scheme_of(url)]


def scheme_of(url: str) -> str:
    return url.partition("://")[0]


def bucket_of(url: str) -> str:
    """The URL without its key."""
    return "/".join(url.split("/")[:3])


def arrow_name(path: str) -> str:
    """What Arrow's file system calls it: a URL is bucket/key there."""
    return re.sub(r"^\w+://([^/@]*)[^/]*", r"\1", path)


def is_failure(error: Exception) -> bool:
    """Whether the storage failed, as opposed to a file's content being wrong."""
    texts = (store.failure for store in _STORES.values())
    return bool(getattr(error, "errno", None)) or any(text in str(error) for text in texts)


def is_denial(error: OSError) -> bool:
    texts = (store.denial for store in _STORES.values())
    return error.errno in (errno.EACCES, errno.EPERM) or any(text in str(error) for text in texts)


@cache
def _connect_to_s3(endpoint: str | None, bucket: str) -> Any:
    """In the environment's region, unless S3 answers that the bucket lies in another."""
    connect = partial(fs.S3FileSystem, endpoint_override=endpoint, allow_delayed_open=True)
    system = connect()
    try:
        system.get_file_info(bucket)
    except OSError as error:
        if region := re.search(r"the bucket is located in '([\w-]+)'", str(error)):
            return connect(region=region[1])
        if "NETWORK_CONNECTION" in str(error):  # so that it is asked again
            raise
    return system


@cache
def _connect_to_google(emulator: str | None) -> Any:
    if not emulator:
        return fs.GcsFileSystem(retry_time_limit=_GCS_PATIENCE)
    scheme, _, host = emulator.rstrip("/").rpartition("://")
    return fs.GcsFileSystem(
        anonymous=True,
        scheme=scheme or "http",
        endpoint_override=host,
        retry_time_limit=_GCS_PATIENCE,
    )


@cache
def _connect_to_azure(endpoint: str | None, account: str, key: str | None) -> Any:
    if not endpoint:
        return fs.AzureFileSystem(account, account_key=key)
    scheme, host, *_ = urlsplit(endpoint)
    return fs.AzureFileSystem(
        account,
        account_key=key,
        blob_storage_scheme=scheme,
        dfs_storage_scheme=scheme,
        blob_storage_authority=host,
        dfs_storage_authority=host,
    )


def _delta_endpoint(endpoint: str) -> dict[str, str]:
    return {"endpoint": endpoint, "allow_http": str(endpoint.startswith("http:")).lower()}
