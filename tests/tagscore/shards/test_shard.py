import numpy as np
import polars as pl

from tagscore.inputs.rows import Column, SourceFile
from tagscore.runtime import storage
from tagscore.shards.dealing import deal
from tagscore.shards.shard import Shard


def test_a_dealt_shard_is_known_by_its_rows_and_their_columns_in_any_order(tmp_path):
    def key(ids, attribute):
        pl.DataFrame({"article_id": ids, "value": "z"}).write_parquet(tmp_path / "rows")
        file = SourceFile(
            path=str(tmp_path / "rows"),
            parquet=str(tmp_path / "rows"),
            stamp=storage.stamp(str(tmp_path / "rows")),
            partition={},
            rows=len(ids),
            id_bytes=len(ids),
            columns={"article_id": Column(name="article_id"), attribute: Column(name="value")},
        )
        pieces = deal([file], lambda hashes: np.zeros(len(hashes), np.uint8), tmp_path / "piece")
        return Shard(files={"model": list(pieces.values())}).key

    first = key(["a", "b"], ".desk")
    assert key(["b", "a"], ".desk") == first
    assert key(["a", "c"], ".desk") != first
    assert key(["a", "b"], ".language") != first
