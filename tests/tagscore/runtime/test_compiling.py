"""When and how kernels are compiled, each in a process of its own."""

import os
import subprocess
import sys

import pyarrow as pa
import pytest

from tagscore.shards.hashing import hash_texts


def test_kernels_run_where_their_cache_cannot_be_written():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "ZipCacheLocator"}  # which serves no plain file
    code = """
import pyarrow as pa
from tagscore.runtime import compiling
from tagscore.shards import hashing
compiling.plain_items_left = -1
print(hashing.hash_texts(pa.array(["a"]))[0])
print(compiling._compile(hashing._hash_texts.__wrapped__).stats.cache_path)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere)
    assert printed.split() == [str(hash_texts(pa.array(["a"]))[0]).encode(), b"None"]


def test_a_tiny_run_does_not_load_numba():
    code = """
import sys, tagscore
report = tagscore.evaluate(truth=[{"sport"}, {"tax"}], predictions=[{"sport"}, set()])
print(report.value("micro_recall"), "numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"0.5", b"False"]


@pytest.mark.long
def test_an_empty_file_in_the_cache_is_compiled_again(tmp_path):
    code = """
import numpy as np
from tagscore.runtime import compiling, series
compiling.plain_items_left = -1
print(series.find_used(np.array([1]), 2).tolist())
"""
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for emptied in ("nothing", "*.nbi", "*.nbc"):
        for file in tmp_path.rglob(emptied):
            file.write_bytes(b"")
        printed = subprocess.check_output([sys.executable, "-c", code], env=settings)
        assert printed.strip() == b"[False, True]"
    assert [bool(file.stat().st_size) for file in tmp_path.rglob("*.nb?")] == [True, True]
