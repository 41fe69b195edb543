"""From a draw, through a spreadsheet, to the numbers."""

import csv
import io
import re

import numpy as np
import polars as pl
import pytest

from tagscore import InputError, audit
from tests.support import (
    Tags,
    codes,
    command,
    doubts,
    evaluate_quickly,
    pairs,
    save,
    told,
    write_config,
)

HEADER = "article_id,weight,topics,done\n"


def read(file):
    return list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))


def save_as(rows, file, delimiter=",", encoding="utf-8"):
    with file.open("w", encoding=encoding, newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return file


def two_models(tags):
    """The rival differs on the first tenth of the articles."""
    scores = tags.tables["predictions"]
    differs = pl.col("article_id").is_in(
        tags.articles["article_id"][: len(tags.articles) // 10].implode()
    )
    rival = scores.with_columns(score=pl.when(differs).then(1 - pl.col("score")).otherwise("score"))
    return {"live": scores, "rival": rival}


def test_one_model_gets_a_uniform_draw_of_the_last_seven_days(tmp_path):
    tags = Tags.random(0, articles=1000, days=10)
    inputs = tags.write(tmp_path)
    inputs.pop("truth")
    config = write_config(tmp_path, **inputs, dates={}, examples={"columns": ["desk"]})
    result = command(
        "audit", config, "--size", 70, "--to", tmp_path / "s.csv", "--as-of", "2026-03-10"
    )
    assert "Drew 70 of 700 articles, dated 2026-03-04 to 2026-03-10." in result.stdout
    assert re.search(r"interval of about 0\.\d{3} to either side", result.stdout)
    rows = read(tmp_path / "s.csv")
    assert list(rows[0]) == ["article_id", "weight", "desk", "topics", "done"]
    assert {(row["weight"], row["done"]) for row in rows} == {("10.0", "")}
    for row in rows:
        number = int(row["article_id"].partition("-")[2])
        assert number % 10 >= 3
        assert row["desk"] == tags.articles["desk"][number]
        assert row["topics"] == "|".join(np.array(tags.topics)[tags.scores[number] >= 0.5])


def test_articles_on_which_models_differ_are_drawn_more_and_weigh_less(tmp_path):
    tags = Tags.random(0, articles=3000)
    audit(predictions=two_models(tags), articles=tags.articles, to=tmp_path / "s.csv", blank=True)
    sheet = pl.read_csv(tmp_path / "s.csv")
    differing = sheet.filter(pl.col("article_id").str.slice(3).cast(int) < 300)
    assert sheet.height == 300
    assert sheet["topics"].is_null().all()
    assert differing.height > 75  # a uniform draw has 30
    assert sheet["weight"].sum() == pytest.approx(3000, abs=2)
    assert differing["weight"].sum() == pytest.approx(300, rel=0.25)


def test_the_draw_is_the_same_for_any_layout_and_budget_and_another_for_a_seed(tmp_path, set_sizes):
    tags = Tags.random(0, articles=400)
    models = two_models(tags)
    audit(predictions=models, to=tmp_path / "whole.csv", size=50)
    audit(predictions=models, to=tmp_path / "other.csv", size=50, seed=1)
    for name, rows in models.items():
        for number, part in enumerate(
            rows.sample(fraction=1, shuffle=True, seed=0).iter_slices(500)
        ):
            save({f"{name}/part={number}/0.parquet": part}, tmp_path)
    set_sizes(group_rows=600, per_row=500_000)
    audit(
        predictions={name: tmp_path / name for name in models},
        to=tmp_path / "cut.csv",
        size=50,
        memory="700MB",
    )
    assert (
        read(tmp_path / "whole.csv") == read(tmp_path / "cut.csv") != read(tmp_path / "other.csv")
    )


def test_a_model_does_not_differ_outside_its_period(tmp_path):
    tags = Tags.random(0, articles=300)
    scores = tags.tables["predictions"]
    late = {"path": scores.filter(pl.col("date").dt.day() == 3), "since": "2026-03-03"}
    settings = {"articles": tags.articles, "dates": {}, "as_of": "2026-03-03"}
    drawn = audit(
        predictions={"live": scores, "late": late}, **settings, to=tmp_path / "s.csv", size=30
    )
    assert {row["weight"] for row in read(tmp_path / "s.csv")} == {"10.0"}
    assert "The models agree on all of these articles" in str(drawn)


def test_a_sheet_gives_the_numbers_of_its_weighted_rows_however_it_is_saved(tmp_path):
    tags = Tags.random(0, articles=700)
    inputs = tags.write(tmp_path)
    inputs.pop("truth")
    models = two_models(tags) | {"live": inputs["predictions"]}
    settings = {"predictions": models, "dates": {}, "as_of": "2026-03-03", "unanswered": "no_tags"}
    settings |= {"articles": inputs["articles"]}
    audit(**settings, to=tmp_path / "drawn.csv", size=100)
    rows, weights = read(tmp_path / "drawn.csv"), np.zeros(700)
    for row in rows:
        number = int(row["article_id"].partition("-")[2])
        weights[number] = row["weight"]
        row |= {"topics": " | ".join(np.array(tags.topics)[tags.truth[number]]), "done": "x"}
    german = [row | {"weight": row["weight"].replace(".", ",")} for row in rows]
    predicted = tags.scores >= 0.5
    precision = (weights @ (predicted & tags.truth)).sum() / (weights @ predicted).sum()
    for file in (
        save_as(rows, tmp_path / "a.csv"),
        save_as(german, tmp_path / "b.csv", ";", "utf-8-sig"),
    ):
        report = evaluate_quickly(**settings, audits=file)
        assert report.value("micro_precision", "live") == pytest.approx(precision)
        assert "Judged 100 of 700 articles, dated 2026-03-01 to 2026-03-03" in told(report)
        assert "to stand for 700" in told(report)
        assert "no warnings about the inputs" in told(report)


def test_sheets_take_their_days_from_a_models_partitions(tmp_path, daily_shards):
    predictions = Tags.random(0).write(tmp_path)["predictions"]
    save({"sheet.csv": HEADER + "a0-0,5,t00,x\na0-2,5,t00,x\n"}, tmp_path)
    report = evaluate_quickly(
        predictions=predictions, audits=tmp_path / "sheet.csv", dates={}, as_of="2026-03-02"
    )
    assert report.runs["articles"].item() == 1


ODD = [
    "=1+1",
    "+x",
    "-5",
    "@all",
    "007",
    "1234567890123456789",
    "123456789012",
    "1e5",
    "3-4",
    "SEPT2",
]
ODD += ["true", "'007", "'s-Hertogenbosch", "250.0", "plain", "42", 'a "b", c; d', "ünï"]


@pytest.mark.parametrize("keeps_apostrophes", [True, False])
def test_texts_that_a_spreadsheet_would_change_come_back_as_they_were(tmp_path, keeps_apostrophes):
    texts = [text for text in ODD if keeps_apostrophes or text != "'007"]
    predictions = pl.DataFrame({"article_id": texts, "topic": texts})
    articles = predictions.select("article_id", done=pl.lit("=HYPERLINK(0)"))
    settings = {"predictions": predictions, "articles": articles}
    audit(**settings, examples={"columns": ["done"]}, to=tmp_path / "drawn.csv")
    rows = read(tmp_path / "drawn.csv")
    bare = {row["article_id"] for row in rows} & set(texts) - {"'007"}
    assert bare == {"'s-Hertogenbosch", "plain", "42", 'a "b", c; d', "ünï"}
    assert all(row["topics"] == row["article_id"] and row["done_"][0] == "'" for row in rows)
    for row in rows:
        row["done"] = "x"
        if not keeps_apostrophes and row["topics"] not in bare:
            row["article_id"] = row["topics"] = row["topics"][1:]
    report = evaluate_quickly(**settings, audits=save_as(rows, tmp_path / "back.csv"))
    assert report.topic_metrics["topic", "tp"].rows() == [(text, 1) for text in sorted(texts)]


@pytest.mark.parametrize(
    "saved", ["7", "1234567890123450000", "1234567890123460000", "1.23457E+18", "04-Mar"]
)
def test_an_id_that_a_spreadsheet_changed_is_refused(tmp_path, saved):
    save({"sheet.csv": f"{HEADER}a1,1,x,x\n{saved},1,x,x\n"}, tmp_path)
    predictions = pairs("a1 x", "007 x", "1234567890123456789 x", "3-4 x")
    with pytest.raises(InputError, match=r"sheet.csv.*spreadsheet") as refusal:
        evaluate_quickly(predictions=predictions, audits=tmp_path / "sheet.csv")
    assert saved in str(refusal.value)


def test_a_mistyped_topic_is_named_with_its_row(tmp_path):
    rows = ["a1,1,sport,x", "a2,1,sprot,x", 'a3,1,"tax, sport",x', "a4,1,opera|tix,x"]
    sheet = save({"sheet.csv": HEADER + "\n".join(rows)}, tmp_path)
    predictions = pairs("a1 sport", "a2 sport", "a3 tax", "a4", "unjudged tix")
    settings = {"predictions": predictions, "audits": sheet / "sheet.csv"}
    words = codes(evaluate_quickly(**settings))["mistyped_topics"]
    assert 'row 3 has "sprot". Did you mean "sport"?' in words
    assert 'row 4 has "tax, sport". Did you mean "tax|sport"?' in words
    assert "row 5" not in words
    with pytest.raises(
        InputError, match=r'row 3: "sprot" is not in `topics`. Did you mean "sport"'
    ):
        evaluate_quickly(**settings, topics=["sport", "tax", "tix", "opera"])


def test_an_editor_may_write_a_topics_name(tmp_path):
    save({"sheet.csv": f"{HEADER}a1,1,Sport,x\n"}, tmp_path)
    topics = pl.DataFrame({"topic": ["m:15"], "name": ["sport"]})
    report = evaluate_quickly(predictions=pairs("a1 m:15"), audits=tmp_path, topics=topics)
    assert report.value("micro_f1") == 1


@pytest.mark.parametrize(
    ("weight", "done", "is_doubt"),
    [(11, "", True), (11, "FALSE", True), (11, "not yet", True), (10, "", False)],
)
def test_open_rows_are_not_judged_and_are_a_doubt_over_a_tenth(tmp_path, weight, done, is_doubt):
    save({"sheet.csv": f"{HEADER}a1,90,x,x\na2,{weight},y,{done}\n"}, tmp_path)
    report = evaluate_quickly(predictions=pairs("a1 x", "a2 x"), audits=tmp_path)
    assert report.value("micro_f1") == 1
    assert "1 of 2 rows" in codes(report)["audit_incomplete"]
    assert doubts(report) == [(None, "audit_incomplete")] * is_doubt


@pytest.mark.parametrize(
    ("files", "settings", "words"),
    [
        (
            {"a.csv": "a1,1,x,x", "b.csv": "a2,1,x,x\na1,1,x,"},
            {},
            r"a.csv, row 2 and in .*b.csv, row 3",
        ),
        ({"a.csv": "a1,1,x,"}, {}, "no row with `done` filled"),
        ({"a.csv": "a1,1,x,x\na2,,x,x"}, {}, "row 3 has no weight"),
        ({"a.csv": "a1,12. Mai,x,x"}, {}, 'holds "12. Mai" for the article "a1"'),
        ({"a.csv": "a1,1,x,x"}, {"truth": "other.csv"}, "`audits` takes its place"),
        ({"a.csv": "a1,1,x,x"}, {"articles": {"path": "a", "weight": "w"}}, "their own weights"),
    ],
)
def test_faulty_sheets_are_refused(tmp_path, files, settings, words):
    save({name: HEADER + rows for name, rows in files.items()}, tmp_path)
    with pytest.raises(InputError, match=words):
        evaluate_quickly(predictions=pairs("a1 x"), audits=tmp_path, **settings)


@pytest.mark.parametrize(("weight", "found"), [(50, []), (46159, [True]), (2, [False])])
def test_weights_that_cannot_stand_for_the_articles_are_noticed(tmp_path, weight, found):
    save({"sheet.csv": f"{HEADER}a1,50,x,x\na2,{weight},x,x\n"}, tmp_path)
    report = evaluate_quickly(predictions=pairs(*(f"a{i} x" for i in range(100))), audits=tmp_path)
    assert report.findings.filter(code="audit_weights")["is_doubt"].to_list() == found


def test_a_sheet_that_is_given_as_truth_is_a_doubt(tmp_path):
    save({"sheet.csv": f"{HEADER}a1,50,x,\n"}, tmp_path)
    report = evaluate_quickly(
        truth={"path": tmp_path, "topic": "topics"}, predictions=pairs("a1 x")
    )
    assert doubts(report) == [(None, "ignored_truth_column")]
    assert "Name it in `audits`" in told(report)


def test_a_draw_of_days_that_have_a_sheet_says_so(tmp_path):
    settings = {"predictions": pairs("a1 x"), "audits": tmp_path}
    assert audit(**settings, to=tmp_path / "a.csv").warnings == []
    assert "a.csv was drawn from some of the same days" in str(
        audit(**settings, to=tmp_path / "b.csv")
    )


@pytest.mark.parametrize("name", ["audit", "suspects"])
def test_no_file_is_overwritten(tmp_path, name):
    config = write_config(tmp_path, **Tags.random(0).write(tmp_path))
    file = save({"work.csv": "a week of it"}, tmp_path) / "work.csv"
    result = command(name, config, "--to", file)
    assert (result.exit_code, file.read_text()) == (2, "a week of it")
    assert "exists, and is left as it is" in result.stderr


def test_unverified_tags_go_to_editors_and_come_back_as_truth(tmp_path):
    save({"truth/old.csv": "doc,label,ok,editor\n007,x,yes,ann\n"}, tmp_path)
    truth = {"path": tmp_path / "truth", "article": "doc", "topic": "label", "rater": "editor"}
    truth |= {"positive_if": {"ok": "yes"}, "unlisted": "unknown"}
    models = {
        "live": pairs("007 x", "007 =y"),
        "rival": pairs("007 =y 0.9", "007 z 0.9", "007 q 0.1"),
    }
    settings, file = {"truth": truth, "predictions": models}, tmp_path / "truth/new.csv"
    assert audit(**settings, unverified=True, to=file).warnings == []
    rows = read(file)
    assert rows == [
        {"doc": "'007", "label": topic, "ok": "", "editor": ""} for topic in ("'=y", "z")
    ]
    save_as([rows[0] | {"ok": "no", "editor": "bo"}, rows[1]], file, ";")
    report = evaluate_quickly(**settings)
    assert [report.value("verified_share", model) for model in models] == [1, 0.5]
    assert report.value("micro_precision", "live") == 0.5
