"""The same tags in every shape, and the faults that must not pass silently."""

import gzip
import io
import json
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tagscore import InputError, evaluate
from tagscore.configs.inputs import Pairs
from tagscore.inputs.discover.files import File
from tagscore.inputs.formats.parquet_files import batch_rows
from tagscore.inputs.formats.reading import read_file
from tests.support import evaluate_quickly, pairs, read_pairs, save

TRUTH = pairs("007 NA", "007 1e5", "7 café", "8")
LISTS = {"article_id": ["007", "7", "8"], "topic": [["NA", "1e5"], ["café"], []]}
CSV = "article_id,topic\n007,NA\n007,1e5\n7,café\n8,\n"
JSON = """\
{"article_id": "007", "topic": [{"label": "NA", "score": 0.9}, {"label": "1e5", "score": 1}]}
{"article_id": 7, "topic": [{"label": "café", "score": 0.5}, {"label": "NA", "score": 0.1}]}
{"article_id": 8, "topic": []}
"""


MAPS = [{"NA": 0.9, "1e5": 1.0}, {"café": 0.5, "NA": 0.1}, {}]
OBJECTS = [[{"label": topic, "score": row[topic]} for topic in row] for row in MAPS]
NESTED = [
    {
        "meta": {"id": article},
        "parts": [{"hits": [{"uri": k, "label": "x", "p": row[k]}]} for k in row],
    }
    for article, row in zip(LISTS["article_id"], MAPS, strict=True)
]
PATHS = {"article": "meta.id", "topic": "parts.hits.uri", "score": "parts.hits.p"}


def lines(cells):
    rows = zip(LISTS["article_id"], cells, strict=True)
    return "\n".join(json.dumps({"article_id": article, "topic": cell}) for article, cell in rows)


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
    "mixed line ends and spaces": (
        {"a.csv": "\ufeff\n \r\narticle_id,topic\r007,NA\r\n   \n007,1e5\n7,café\r\n8,\n\t"},
        {},
    ),
    "no header and plain quotes": (
        {"a.tsv": '007\t"Never," he said\tNA\n007\t"open, a\t1e5\n7\ta,b\tcafé\n8\tc,d\t\n'},
        {"header": ["article_id", "headline", "topic"], "quoted": False},
    ),
    "empty files beside": ({"a.csv": CSV, "b.csv.gz": "", "c.jsonl": "", "d.csv": "\n"}, {}),
    "json with a byte-order mark": ({"a.jsonl": "\ufeff" + JSON}, {}),
    "lists as text": (
        {"a.csv": "article_id;topic\n007;{'NA', np.str_('1e5')}\n7;('café',)\n8;set()\n"},
        {"layout": "list_text"},
    ),
    "two lists as text": (
        {
            "a.csv": "article_id;topic;score\n007;['NA', '1e5'];[0.9, 1]\n"
            "7;['café', 'NA'];[0.5, 0.1]\n8;[];[]\n"
        },
        {"layout": "list_text"},
    ),
    "pairs as text": (
        {"a.parquet": pl.DataFrame(LISTS | {"topic": [str([*row.items()]) for row in MAPS]})},
        {"layout": "list_text"},
    ),
    "objects as text": (
        {"a.csv": pl.DataFrame(LISTS | {"topic": list(map(str, OBJECTS))}).write_csv()},
        {"layout": "list_text"},
    ),
    "scores after a mark": (
        {"a.csv": "article_id,topic\n007,NA:0.9  1e5:1\n7,café:.5 a:b:1e-3\n8,\n"},
        {"separator": " ", "score_separator": ":"},
    ),
    "json pairs": ({"a.jsonl": lines([list(row.items()) for row in MAPS])}, {}),
    "a json object of scores": ({"a.jsonl": lines(MAPS)}, {}),
    "a struct of scores": ({"a.parquet": pa.table(LISTS | {"topic": MAPS})}, {}),
    "a map of scores": (
        {"a.parquet": pa.table(LISTS | {"topic": pa.array(MAPS, pa.map_("string", "float32"))})},
        {},
    ),
    "parquet pairs": (
        {"a.parquet": pa.table(LISTS | {"topic": [[[k, str(m[k])] for k in m] for m in MAPS]})},
        {},
    ),
    "json paths": ({"a.jsonl": "\n".join(map(json.dumps, NESTED))}, PATHS),
    "parquet paths": ({"a.parquet": pa.Table.from_pylist(NESTED)}, PATHS),
    "a name like a path": (
        {"a.parquet": TRUTH.rename({"topic": "m.t"}).with_columns(m=pl.struct(t=pl.lit("no")))},
        {"topic": "m.t"},
    ),
    "names like patterns": (
        {
            "a.csv": CSV.replace("article_id,topic", "^a$,*"),
            "b.parquet": pa.table({"^a$": [8], "*": [None]}),
        },
        {"article": "^a$", "topic": "*"},
    ),
    "wide with others": (
        {"a.csv": "article_id,title,NA,1e5,café,^a$\n007,a,1,1,0,0\n7,b,0,,1,0\n8,c,0,0,0,0\n"},
        {"layout": "wide", "ignore": ["title"]},
    ),
    "types that Polars lacks": (
        {
            "a.parquet": pa.table(
                LISTS
                | {"price": pa.array([Decimal(1)] * 3, pa.decimal256(60, 2))}
                | {"at": pa.array([0] * 3, pa.timestamp("us", "+05:30"))}
            )
        },
        {},
    ),
    "some rows": (
        {
            "v=1/a.parquet": pl.concat(
                [TRUTH.with_columns(ok=True), pairs("9 a").with_columns(ok=False)]
            ),
            "v=2/a.parquet": "another model's, and damaged",
        },
        {"where": {"v": 1, "ok": True}},
    ),
    "rejected rows": (
        {"a.csv": "article_id,topic,score,ok\n007,NA,1,y\n007,1e5,1,1\n7,café,1,y\n8,NA,-,n\n"},
        {"positive_if": {"ok": ["y", 1]}},
    ),
    "rejected items": (
        {"a.jsonl": lines([[{"label": k, "ok": m[k] >= 0.5} for k in m] for m in MAPS])},
        {"positive_if": {"topic.ok": True}},
    ),
    "zstd": ({"a.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True)}, {}),
    "parquet that names its codec": ({"a.parquet.gzip": parquet(TRUTH)}, {}),
    "list views": (
        {
            "a.parquet": pa.table(
                LISTS | {"topic": pa.array(LISTS["topic"], pa.list_view(pa.string()))}
            )
        },
        {},
    ),
    "a database's nulls": ({"a.csv": CSV.replace("8,", "8,\\N")}, {}),
    "semicolons and no header": (
        {"a.csv": "007;NA\n007;1e5\n7;café\n8;\n"},
        {
            "header": ["column1", "column2"],
            "delimiter": ";",
            "article": "column1",
            "topic": "column2",
        },
    ),
    "a break after a separator": (
        {"a.csv": 'article_id,topic\n007,"NA,\n1e5"\n7,café\n8,\n'},
        {"separator": ","},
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


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_reads_as_the_same_pairs(shape, tmp_path):
    files, options = SHAPES[shape]
    rows = read_pairs(save(files, tmp_path), **options)
    assert {row["article_id"] for row in rows} == {"007", "7", "8"}
    predicted = [row for row in rows if row["topic"] and row.get("score", 1) >= 0.5]
    assert {(row["article_id"], row["topic"]) for row in predicted} == set(TRUTH[:3].rows())


@pytest.mark.parametrize("cell", ['{"x": 1, "y": 0}', '{"x": true, "y": false}', '[["x", 1.0]]'])
def test_in_truth_a_topic_with_a_zero_is_not_true(cell, tmp_path):
    save({"a.jsonl": f'{{"article_id": 7, "topic": {cell}}}'}, tmp_path)
    rows = read_pairs(tmp_path, "truth")
    assert {row["topic"] for row in rows if not row["is_rejected"]} == {"x"}
    save({"a.jsonl": '{"article_id": 7, "topic": {"x": 0.4}}'}, tmp_path)
    with pytest.raises(InputError, match=r'"0\.4" for the article "7", but in truth'):
        read_pairs(tmp_path, "truth")


def with_a_bad_checksum(text):
    packed = gzip.compress(text.encode())
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


FAULTS = {
    "no files": ({"_SUCCESS": ""}, "no files at"),
    "missing column": ({"a.parquet": parquet({"article_id": [1]})}, 'no column "topic"'),
    "cut off": ({"a.parquet": parquet(TRUTH)[:-9]}, "cannot be read as Parquet"),
    "null id": ({"a.csv": CSV + ",NA\n"}, "null or empty"),
    "float id": ({"a.parquet": parquet({"article_id": [7.0], "topic": ["a"]})}, "floating-point"),
    "NaN score": ({"a.parquet": parquet(pairs("7 a nan"))}, "is NaN"),
    "word as score": (
        {"a.csv": "article_id,topic,score\n7,a,high\n"},
        '"high" for the article "7"',
    ),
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
    "padded title": ({"a.csv": "Tags,of March\n" + CSV}, 'title or comment, "Tags,of March"'),
    "comment": ({"a.csv": "# made by v7, at night\n1,a\n"}, "title or comment"),
    "rounded ids": ({"a.csv": CSV + "1.31007E+18,a\n"}, "a spreadsheet has rounded"),
    "rounded ids in Parquet": ({"a.parquet": pairs("1,31E+18 a")}, "a spreadsheet has rounded"),
    "latin-1": ({"a.csv": CSV.encode("latin-1")}, "UTF-8"),
    "cut-off gzip": ({"a.csv.gz": gzip.compress(CSV.encode())[:-12]}, "Write it again"),
    "bad checksum": ({"a.csv.gz": with_a_bad_checksum(CSV)}, "damaged: .*incorrect data check"),
    "bad checksum in json": ({"a.jsonl.gz": with_a_bad_checksum(JSON)}, "damaged"),
    "no pair": ({"a.jsonl": lines([[["a", 1, 2]], [], []])}, 'article "007", which has an inner'),
    "two forms": ({"a.jsonl": lines([[["a", 1]], ["b"], []])}, 'article "7", which has a bare'),
    "unknown objects": ({"a.jsonl": lines([[{"uri": "a"}], [], []])}, "topic: topic.uri"),
    "workbook": ({"a.xlsx": "PK"}, "not a Parquet, CSV"),
    "python list": ({"a.csv": "article_id,topic\n7,\"['a', 'b']\"\n"}, "layout: list_text"),
    "broken json": ({"a.jsonl": JSON + '{"article_id": 9,\n'}, "one JSON object on each line"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_its_place_and_cause(fault, tmp_path):
    files, cause = FAULTS[fault]
    with pytest.raises(InputError, match=cause) as refusal:
        read_pairs(save(files, tmp_path))
    assert str(tmp_path) in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"a.csv": "article_id,topic\n7,['a' 'b']"}, {"layout": "list_text"}, "with commas"),
        ({"a.csv": "article_id,topic\n7,[open('x')]"}, {"layout": "list_text"}, "no Python or"),
        ({"a.csv": "article_id,topic\n7,a"}, {"layout": "list_text"}, '"7", which is no list'),
        ({"a.csv": "article_id,topic\n7,a"}, {"score_separator": ":"}, "no topic with its score"),
        ({"a.csv": CSV}, {"header": ["article_id", "topic"]}, "repeats its header"),
        ({"a.csv": CSV}, {"header": ["article_id", "topic", "score"]}, "columns in `header`"),
        ({"a.csv": CSV}, {"where": {"topik": "a"}}, 'Did you mean "topic".*model.where'),
        ({"v=1/a.csv": CSV}, {"where": {"v": 2}}, r"rules out every partition .*\(v=1\)"),
        ({"a.csv": "article_id,a,b\n7,0,1"}, {"layout": "wide", "ignore": ["c"]}, 'no column "c"'),
        (SHAPES["json paths"][0], PATHS | {"article": "meta.ids"}, 'Did you mean "meta.id"'),
        (SHAPES["json paths"][0], PATHS | {"topic": "parts.hits.url"}, '"parts.hits.uri"'),
        (SHAPES["json paths"][0], PATHS | {"score": "parts.hits.q"}, 'no column "parts.hits.q"'),
        (SHAPES["parquet paths"][0], PATHS | {"topic": "parts.hits.url"}, '"parts.hits.uri"'),
    ],
)
def test_a_key_that_does_not_fit_the_file_is_refused(files, options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_pairs(save(files, tmp_path), **options)


def test_a_wide_column_with_values_needs_a_name(tmp_path):
    wide = {"path": save({"a.csv": ",article_id,0,1,\n0,7,0,1,\n"}, tmp_path), "layout": "wide"}
    assert evaluate_quickly(truth=wide, predictions=wide).runs["topics"].item() == 2
    save({"a.csv": "article_id,a,,b\n7,0,1,0\n"}, tmp_path)
    with pytest.raises(InputError, match="column 3 has values and no name"):
        evaluate_quickly(truth=wide, predictions=wide)


def test_each_wide_column_meets_the_threshold_in_its_own_width():
    narrow, other = pl.Series([0.7, 0.6], dtype=pl.Float32), pl.Series([0.69999999, 0])

    def beside(column):
        table = pl.DataFrame({"article_id": [1, 2], "a": narrow, "b": column})
        return {"path": table, "layout": "wide", "threshold": 0.7}

    models = {str(kind): beside(other.cast(kind)) for kind in (pl.Float32, pl.Float64, pl.Int8)}
    models["Null"] = beside(pl.Series([None] * 2))
    counts = evaluate_quickly(truth=pairs("1 a", "1 b"), predictions=models).topic_metrics
    found = {name: counts.filter(model=name)["tp"].to_list() for name in models}
    assert found == {"Float32": [1, 1], "Float64": [1, 0], "Int8": [1, 0], "Null": [1, 0]}


def test_a_list_of_ids_may_not_repeat_its_header(tmp_path):
    save({"a.csv": "article_id\n007\narticle_id\n7\n"}, tmp_path)
    with pytest.raises(InputError, match="repeats its header"):
        evaluate_quickly(truth=TRUTH, predictions=TRUTH, articles=tmp_path)


def test_a_fault_in_a_wide_table_names_its_column(tmp_path):
    wide = {"path": tmp_path, "layout": "wide"}
    for cell, cause in [("maybe", '"b" holds "maybe"'), ("2", '"b" holds 2')]:
        save({"a.csv": f"article_id,a,b,c\n7,0,1,0\n8,1,{cell},0\n"}, tmp_path)
        with pytest.raises(InputError, match=cause):
            evaluate_quickly(truth=wide, predictions=TRUTH)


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


def test_delta_encoded_topics_are_read(tmp_path):
    encodings = {"topic": "DELTA_LENGTH_BYTE_ARRAY", "article_id": "DELTA_BYTE_ARRAY"}
    pq.write_table(
        TRUTH.to_arrow(), tmp_path / "a.parquet", use_dictionary=False, column_encoding=encodings
    )
    assert read_pairs(tmp_path) == TRUTH.to_dicts()


def test_numbered_rows_keep_their_blank_lines_and_must_be_as_many(tmp_path):
    save(
        {"t.txt": "\nx y\n\ny\n", "p.csv": "topic\n\nx y\n\ny\n", "short.csv": "topic\nx\n"},
        tmp_path,
    )
    keys = {"numbered_rows": True, "separator": " "}
    truth = keys | {"path": tmp_path / "t.txt", "header": ["topic"]}
    report = evaluate_quickly(truth=truth, predictions=keys | {"path": tmp_path / "p.csv"})
    assert (report.value("micro_f1"), report.runs["articles"].item()) == (1, 4)
    with pytest.raises(InputError, match=r"t.txt has 4 rows and .*short.csv has 1"):
        evaluate_quickly(truth=truth, predictions=keys | {"path": tmp_path / "short.csv"})
    with pytest.raises(InputError, match="is for one file"):
        evaluate_quickly(truth=keys | {"path": tmp_path})
