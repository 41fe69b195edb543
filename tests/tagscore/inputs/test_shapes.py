"""The same tags in every shape, and the faults that must not pass silently."""

import gzip
import io

import polars as pl
import pyarrow.parquet as pq
import pytest

from tagscore import InputError, evaluate
from tagscore.configs.inputs import Pairs
from tagscore.inputs.formats import read_file
from tagscore.inputs.listing import File
from tagscore.inputs.rows import batch_rows
from tests.support import codes, pairs

TRUTH = pairs("007 NA", "007 1e5", "7 café", "8")
QUICK = dict.fromkeys(["ranking", "traits", "examples", "confusions"], False)
LISTS = {"article_id": ["007", "7", "8"], "topic": [["NA", "1e5"], ["café"], []]}
CSV = "article_id,topic\n007,NA\n007,1e5\n7,café\n8,\n"
JSON = """\
{"article_id": "007", "topic": [{"label": "NA", "score": 0.9}, {"label": "1e5", "score": 1}]}
{"article_id": 7, "topic": [{"label": "café", "score": 0.5}, {"label": "NA", "score": 0.1}]}
{"article_id": 8, "topic": []}
"""


def parquet(table):
    content = io.BytesIO()
    pl.DataFrame(table).write_parquet(content)
    return content.getvalue()


SHAPES = {
    "csv": ({"a.csv": CSV}, {}),
    "from Excel": (
        {"a.CSV": "\ufeffArticle_ID,Topic\r\n\r\n" + CSV[17:].replace("\n", "\r\n")},
        {},
    ),
    "gzipped tsv": ({"a.tsv.gz": gzip.compress(CSV.replace(",", "\t").encode())}, {}),
    "decimal commas": (
        {"a.csv": "article_id;topic;score\n007;NA;0,9\n007;1e5;1\n7;café;0,5\n7;NA;0,1\n8;;\n"},
        {},
    ),
    "aligned quotes": (
        {"a.csv": 'article_id,topic\n007, "NA"\n007,  "1e5"\n7,\t"café" \n8,\n'},
        {},
    ),
    "one cell": ({"a.csv": "article_id,topic\n007,NA | 1e5\n7,café\n8,\n"}, {"separator": "|"}),
    "wide": (
        {"a.csv": "article_id,NA,1e5,café\n007,1,1,0\n7,0,0,1\n8,0,0,0\n"},
        {"layout": "wide"},
    ),
    "labels and scores": ({"a.jsonl": JSON}, {}),
    "parallel lists": (
        {"a.jsonl": pl.DataFrame(LISTS | {"p": [[0.9, 1.0], [0.5], None]}).write_ndjson()},
        {"score": "p"},
    ),
    "one object a line": (
        {
            "a.jsonl": pairs("007 NA 1", "007 1e5 1", "7 café 1", "7 NA 0", "8 NA 0")
            .select("article_id", topic=pl.struct("topic", "score"))
            .write_ndjson()
        },
        {},
    ),
    "lines in a cell": (
        {"a.csv": 'article_id,topic\n007,"NA\n1e5"\n7,café\n8,\n'},
        {"separator": "\n"},
    ),
    "a headline of two lines": (
        {"a.csv": 'article_id,topic,headline\n007,NA,"a\nb,c"\n007,1e5,\n7,café,\n8,,\n'},
        {},
    ),
    "another score key": ({"a.jsonl": JSON.replace("score", "Conf")}, {"score": "conf"}),
    "json from Spark": (
        {"a.json": TRUTH[:3].write_ndjson(), "b.json": '{"article_id": "8"}'},
        {},
    ),
    "wide scores, once all whole": (
        {"a.csv": "article_id,NA,1e5\n007,0.9,1\n", "b.csv": "article_id,café\n7,1\n8,0\n"},
        {"layout": "wide"},
    ),
    "json lists": ({"a.jsonl": pl.DataFrame(LISTS).write_ndjson()}, {}),
    "parquet lists": ({"a.parquet": parquet(LISTS)}, {}),
    "renamed": (
        {"a.parquet": parquet(TRUTH.rename({"article_id": "doc", "topic": "label"}))},
        {"article": "doc", "topic": "label"},
    ),
    "drifting types": (
        {
            "a.parquet": parquet(TRUTH[:2].cast({"topic": pl.Categorical})),
            "b.parquet": parquet({"topic": ["café", None], "article_id": [7, 8]}),
            "c.parquet": parquet(TRUTH.clear()),
            "_SUCCESS": "",
        },
        {},
    ),
    "topic as a key": (
        {
            f"topic={topic}/0.parquet": parquet({"article_id": [article]})
            for topic, article in [
                *(("NA", "007"), ("1e5", "007"), ("caf%C3%A9", "7")),
                ("__HIVE_DEFAULT_PARTITION__", "8"),
            ]
        },
        {},
    ),
}


def save(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_reads_as_the_same_pairs(shape, tmp_path):
    files, options = SHAPES[shape]
    report = evaluate(
        truth=TRUTH[:3], predictions={"path": save(files, tmp_path)} | options, **QUICK
    )
    assert report.runs.select("articles", "topics").row(0) == (3, 3)
    assert report.value("subset_accuracy") == 1


FAULTS = {
    "no files": ({"_SUCCESS": ""}, "no files at"),
    "missing column": ({"a.parquet": parquet({"article_id": [1]})}, 'no column "topic"'),
    "cut off": ({"a.parquet": parquet(TRUTH)[:-9]}, "cannot be read as Parquet"),
    "null id": ({"a.csv": CSV + ",NA\n"}, "null or empty"),
    "float id": ({"a.parquet": parquet({"article_id": [7.0], "topic": ["a"]})}, "floating-point"),
    "NaN score": ({"a.parquet": parquet(pairs("7 a nan"))}, "is NaN"),
    "word as score": ({"a.csv": "article_id,topic,score\n7,a,high\n"}, '"high", which is not'),
    "ragged row": ({"a.csv": CSV + "9,a,b\n"}, "number of cells"),
    "late ragged row": ({"a.csv": CSV + "9,a\n" * 30_000 + "9,a,b\n"}, "Line: 30006"),
    "repeated header": ({"a.csv": CSV * 2}, "repeats its header"),
    "open quote": ({"a.tsv": 'article_id\ttopic\n1\t"a\n2\tb"\n'}, "one cell of several rows"),
    "stray quotes": ({"a.csv": 'article_id,topic\n1,"a\n2,b"\n'}, "one cell of several rows"),
    "two Excel files": ({"a.csv": f"\ufeff{CSV}\ufeff{CSV.upper()}"}, "repeats its header"),
    "another key": ({"a.jsonl": JSON + '{"article_id": 9, "Topics": ["a"]}'}, "Use one key"),
    "late score": (
        {"a.jsonl": '{"article_id": 7, "topic": [{"label": "a"}, {"label": "b", "score": 0}]}'},
        "is null",
    ),
    "float topic": ({"a.jsonl": '{"article_id": 7, "topic": [1, 2.10]}'}, "floating-point"),
    "null scores": ({"a.jsonl": '{"article_id": 7, "topic": "a", "score": null}'}, "is null"),
    "extra score": ({"a.jsonl": '{"article_id": 7, "topic": "a", "score": [0, 1]}'}, "as long"),
    "no label": ({"a.jsonl": JSON.replace('"label": "1e5", ', "")}, 'has no "label"'),
    "multi-hot": ({"a.jsonl": '{"article_id": 7, "topic": [0, 1, 0]}'}, "indicator matrix"),
    "title": ({"a.csv": "Tags of March\n" + CSV}, "header on the first line"),
    "latin-1": ({"a.csv": CSV.encode("latin-1")}, "UTF-8"),
    "cut-off gzip": ({"a.csv.gz": gzip.compress(CSV.encode())[:-12]}, "Write it again"),
    "workbook": ({"a.xlsx": "PK"}, "not a Parquet, CSV"),
    "python list": ({"a.csv": "article_id,topic\n7,\"['a', 'b']\"\n"}, "written as text"),
    "broken json": ({"a.jsonl": JSON + '{"article_id": 9,\n'}, "one JSON object on each line"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_its_place_and_cause(fault, tmp_path):
    files, cause = FAULTS[fault]
    with pytest.raises(InputError, match=cause) as refusal:
        evaluate(truth=TRUTH, predictions=save(files, tmp_path))
    assert str(tmp_path) in str(refusal.value)


@pytest.mark.parametrize(
    ("predicted", "code", "words"),
    [
        (pairs("7 Cafe\u0301"), "near_duplicate_topics", "café"),
        (pairs("7 3", "8 3.0"), "near_duplicate_topics", "'3.0'"),
        (pairs("7 a|b"), "joined_topics", "separator"),
        (pairs("7 index", "8 index"), "topics_never_true", "index"),
        (
            pl.DataFrame({"article_id": [7], "topic": [[{"label": "a", "prob": 0.1}]]}),
            "ignored_score_column",
            "score: prob",
        ),
        (pairs("doc-7 café"), "few_shared_ids", '"doc-7"'),
        (TRUTH.with_columns(confidence=0.1), "ignored_score_column", "score: confidence"),
        (pairs("7 NA", "007 café"), "sparsity_trap", "no better than predicting nothing"),
        (pairs("7 café"), "under_tagging", "0.333 topics where truth has 1."),
    ],
)
def test_what_would_silently_ruin_a_score_is_a_finding(predicted, code, words):
    assert words in codes(evaluate(truth=TRUTH, predictions=predicted))[code]


def test_a_wide_column_with_values_needs_a_name(tmp_path):
    wide = {"path": save({"a.csv": ",article_id,0,1,\n0,7,0,1,\n"}, tmp_path), "layout": "wide"}
    assert evaluate(truth=wide, predictions=wide).runs["topics"].item() == 2
    save({"a.csv": "article_id,a,,b\n7,0,1,0\n"}, tmp_path)
    with pytest.raises(InputError, match="column 3 has values and no name"):
        evaluate(truth=wide, predictions=wide)


@pytest.mark.parametrize("beside", [pl.Float32, pl.Float64, pl.Int8, pl.Null])
def test_each_wide_column_meets_the_threshold_in_its_own_width(beside):
    narrow, other = pl.Series([0.7, 0.6], dtype=pl.Float32), pl.Series([0.69999999, 0])
    other = pl.Series([None] * 2) if beside == pl.Null else other.cast(beside)
    table = pl.DataFrame({"article_id": [1, 2], "a": narrow, "b": other})
    wide = {"path": table, "layout": "wide", "threshold": 0.7}
    report = evaluate(truth=pairs("1 a", "1 b"), predictions=wide, ranking=False)
    assert report.topic_metrics["tp"].to_list() == [1, int(beside == pl.Float32)]


def test_a_list_of_ids_may_not_repeat_its_header(tmp_path):
    save({"a.csv": "article_id\n007\narticle_id\n7\n"}, tmp_path)
    with pytest.raises(InputError, match="repeats its header"):
        evaluate(truth=TRUTH, predictions=TRUTH, articles=tmp_path)


def test_a_fault_in_a_wide_table_names_its_column(tmp_path):
    wide = {"path": tmp_path, "layout": "wide"}
    for cell, cause in [("maybe", '"b" holds "maybe"'), ("2", '"b" holds 2')]:
        save({"a.csv": f"article_id,a,b,c\n7,0,1,0\n8,1,{cell},0\n"}, tmp_path)
        with pytest.raises(InputError, match=cause):
            evaluate(truth=wide, predictions=TRUTH)


def test_a_wide_csv_fits_the_smallest_budget_or_is_refused_with_what_it_lacks(tmp_path):
    def run(topics):
        header = ",".join(f"t{topic}" for topic in range(topics))
        save({"a.csv": f"article_id,{header}\n7{',1' * topics}\n8{',0' * topics}\n"}, tmp_path)
        wide = {"path": tmp_path, "layout": "wide"}
        return evaluate(truth=wide, predictions=pairs("7 t1"), memory="650MB")

    assert run(5000).topic_metrics.select("tp", "fn").sum().row(0) == (1, 4999)
    with pytest.raises(InputError, match=r"about 20,000 columns.* 1,100MB more than `memory`"):
        run(19_999)


def test_a_path_that_looks_like_a_pattern_or_sql_is_a_path(tmp_path):
    folder = tmp_path / "it's [1] *"
    folder.mkdir()
    file = save({"a.csv": CSV}, folder) / "a.csv"
    report = evaluate(truth=file, predictions=f"{tmp_path}/it*/*.csv", output=folder / "_out")
    assert report.value("micro_f1") == 1


def test_many_labels_on_a_line_fit_the_smallest_budget(tmp_path):
    items = [{"label": str(topic), "score": topic / 100} for topic in range(100)]
    pl.DataFrame({"article_id": range(3000)}).with_columns(
        topic=pl.Series([items] * 3000)
    ).write_ndjson(tmp_path / "a.jsonl")
    report = evaluate(truth=TRUTH, predictions=tmp_path, memory="650MB", ranking=False)
    assert report.topic_metrics["fp"].sum() == 3000 * 50


@pytest.mark.parametrize("text", [lambda row: "x" * 20_000, lambda row: f"{row:x>20000}"])
def test_long_texts_are_read_in_small_batches_or_not_at_all(text, tmp_path):
    file, rows = tmp_path / "tags.parquet", range(2000)
    table = {"article_id": rows, "topic": [["a"]] * len(rows), "body": map(text, rows)}
    pl.DataFrame({name: list(values) for name, values in table.items()}).write_parquet(file)
    assert 100 < batch_rows(pq.ParquetFile(file), ["article_id", "body"]) < 500
    _, batch = read_file(File(str(file), {}), tmp_path, Pairs(path=file))
    assert (batch.height, batch.columns, batch["body"].count()) == (2000, list(table), 0)
