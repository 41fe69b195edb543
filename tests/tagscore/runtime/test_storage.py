import errno
from pathlib import Path

import polars as pl
import pytest

from tagscore.runtime.storage import telling_of_a_full_disk


@pytest.mark.parametrize(
    "cause", ["underlying IO error: full (os error 28)", "Invalid thrift: transport error"]
)
def test_a_full_disk_is_called_so_wherever_it_fills(cause):
    with pytest.raises(OSError) as fault, telling_of_a_full_disk(Path("out")):
        raise pl.exceptions.ComputeError(f"parquet: File out of specification: {cause}")
    assert (fault.value.errno, fault.value.filename) == (errno.ENOSPC, "out")
