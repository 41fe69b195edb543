from pathlib import Path

import pytest

from tagscore import InputError, evaluate
from tests.support import pairs


def test_a_users_own_folder_named_latest_is_not_replaced(archive):
    pairs("1 a").write_parquet(file := Path(archive["output"], "latest/mine.parquet"), mkdir=True)
    with pytest.raises(InputError, match="another `output`"):
        evaluate(**archive)
    assert file.exists()
