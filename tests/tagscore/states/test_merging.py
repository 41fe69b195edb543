"""A merge that is cut up to fit in memory gives the numbers of one that is not."""

import re
import subprocess
import sys
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from tagscore import InputError, evaluate
from tagscore.inputs.days import Days
from tagscore.matching.lists import Lists
from tagscore.shards import hashing
from tagscore.sql.database import Stream, connect
from tagscore.states.custom import labelset_files
from tagscore.states.custom.labelset_files import Sets, as_rows, read_distinct
from tagscore.states.store import sum_files
from tagscore.states.store.arrow_files import write_file
from tagscore.states.store.names import narrow, write_names
from tests.support import FIRST_DAY, Tags, assert_same_numbers


def test_slices_add_up_range_by_range_and_scores_in_rounds(tmp_path, set_sizes, monkeypatch):
    tags = Tags.random(0, articles=120, days=5)
    sources = ["", "Zeit", "all", "ärger", "b", "c", None, "\N{NEWSPAPER}"]
    tags.articles = tags.articles.with_columns(source=pl.Series(sources * 15))
    settings = tags.write(tmp_path) | {
        "slices": ["source", "desk"],
        "dates": {"recent": [1]},
        "as_of": FIRST_DAY + timedelta(days=4),
    }
    whole = evaluate(**settings)

    set_sizes(group_rows=1, block_parts=2, unfolded_days=0, per_score_file=10**12)
    monkeypatch.setattr(sum_files, "_RANGE_ROWS_PER_FILE", 8)
    cut_up = evaluate(**settings)
    assert_same_numbers(cut_up, whole)
    assert cut_up.topic_metrics["slice_value"].equals(whole.topic_metrics["slice_value"])


@pytest.mark.parametrize("topics", [10, 300, 70_000], ids=["8 bits", "16 bits", "32 bits"])
@pytest.mark.parametrize("kept_bits", [2**64 - 1, 0x1_0000_0003], ids=["usual", "colliding"])
def test_equal_labelsets_meet_though_each_file_numbers_its_topics(
    kept_bits, topics, tmp_path, monkeypatch
):
    monkeypatch.setattr(hashing, "KEPT_BITS", kept_bits)
    monkeypatch.setattr(labelset_files, "_BYTES_AT_A_TIME", 1000)
    random = np.random.default_rng(0)
    vocabulary = pl.Series("topic", range(topics)).cast(pl.String).str.zfill(5)
    used = [*range(9), topics - 1]
    sizes = random.integers(len(used) + 1, size=900)
    sets = [tuple(sorted(random.choice(used, size, replace=False))) for size in sizes]

    files = []
    for own, of_shard in ((used, sets[:500]), ([], []), (range(topics), sets[500:])):
        files.append(tmp_path / str(len(files)) / "labelsets")
        files[-1].parent.mkdir()
        names = vocabulary.gather(list(own))
        write_names("topics", names.to_frame(), files[-1].parent)
        members = np.searchsorted(own, [topic for each in of_shard for topic in each])
        lists, once = Lists.of([len(each) for each in of_shard]), np.ones(len(of_shard), int)
        day = pl.repeat(FIRST_DAY, len(of_shard), eager=True)
        rows = as_rows(Sets(lists, narrow(members, len(own)), once), day, names)
        write_file([rows], files[-1])

    batches = list(read_distinct(files, Days(), vocabulary))
    found = [
        (tuple(members[start:end]), count)
        for lists, members, counts in batches
        for (start, end), count in zip(pairwise(lists.starts), counts, strict=True)
    ]
    assert sorted(found) == sorted(Counter(filter(None, sets)).items())
    assert len(batches) > 2


def test_a_file_that_fails_while_it_is_added_up_is_a_fault_of_storage(tmp_path):
    names = pl.DataFrame({"topic": ["a"]}).to_arrow()
    (tmp_path / "all.sql").write_text("select distinct * from stored")

    def batches():
        yield from names.to_batches()
        raise FileNotFoundError(2, "It is gone")

    with (
        connect(10**8, 1, tmp_path) as database,
        database.using(stored=Stream(names.schema, batches)),
        pytest.raises(OSError, match="It is gone"),
    ):
        database.read(str(tmp_path / "all"))


def test_a_usual_run_spares_itself_the_import_of_pandas(tmp_path):
    code = """
import sys, polars, tagscore
rows = {"article_id": ["1", "2"], "topic": ["a", "b"], "score": [0.9, 0.8]}
polars.DataFrame(rows).write_parquet("pairs.parquet")
tagscore.evaluate(truth="pairs.parquet", predictions="pairs.parquet")
print("pandas" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"


def test_more_metrics_than_memory_holds_are_refused_with_what_they_need(archive, set_sizes):
    set_sizes(per_metric_row=2_000_000)
    settings = archive | {"ranking": {"k": list(range(1, 11))}, "slices": ["desk"]}
    with pytest.raises(InputError, match="3 slice values") as refusal:
        evaluate(**settings, memory="650MB")
    [needed] = re.findall(r"memory: (\w+)", str(refusal.value))
    assert evaluate(**settings, memory=needed).runs["shards_reused"].item() == 1
