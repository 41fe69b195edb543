"""What language models and services hand over, and what labelling tools do."""

import json

import polars as pl
import pytest
import yaml

from tagscore import InputError, evaluate
from tests.support import QUICK, codes, command, doubts, evaluate_quickly, pairs, read_pairs, save

CONTENT = "response.body.choices.message.content"
BATCH = {"article": "custom_id", "topic": CONTENT, "layout": "list_text"}


def call(article, content, finish_reason="stop"):
    choices = [
        {"finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
    ]
    response = {"status_code": 200, "body": {"choices": choices}}
    return {"custom_id": article, "response": response, "error": None}


def failed_call(article):
    response = {"status_code": 429, "body": {"error": {"message": "slow down"}}}
    return {"custom_id": article, "response": response, "error": None}


@pytest.fixture(params=["jsonl", "parquet"])
def write(request, tmp_path):
    """Records as a file of either format, which must read alike."""

    def write_records(*records):
        lines = "".join(f"{json.dumps(record)}\n" for record in records)
        if request.param == "parquet":
            lines = pl.read_ndjson(lines.encode())
        return save({f"model.{request.param}": lines}, tmp_path) / f"model.{request.param}"

    return write_records


def read(path, **keys):
    """Each row as the text that `pairs` takes."""
    rows = read_pairs(path, **keys)
    cells = ([row["article_id"], row["topic"], row.get("score")] for row in rows)
    return [
        " ".join(str(cell) for cell in row[: 3 if row[1] else 1] if cell is not None)
        for row in cells
    ]


@pytest.mark.parametrize(
    ("content", "keys", "expected"),
    [
        ('["x", "y"]', {}, ["a x", "a y"]),
        ('```json\n["x"]\n```\n', {}, ["a x"]),
        ("```\n['x']```", {}, ["a x"]),
        ("``` json\n['x']```", {}, ["a x"]),
        ("[]", {}, ["a"]),
        (None, {}, ["a"]),
        ("None", {"no_topic": "None"}, ["a"]),
        ('["None", "x"]', {"no_topic": "None"}, ["a", "a x"]),
        ('{"x": 0.9, "y": 0.1}', {}, ["a x 0.9", "a y 0.1"]),
        ('{"labels": ["x"], "why": "[so]"}', {"topic": f"{CONTENT}.labels"}, ["a x"]),
        ('{"labels": "x, or so"}', {"topic": f"{CONTENT}.labels"}, ["a x, or so"]),
        (
            '{"tags": [{"n": "x", "p": 0.9}, {"n": "y", "p": 0.2}]}',
            {"topic": f"{CONTENT}.tags.n", "score": f"{CONTENT}.tags.p"},
            ["a x 0.9", "a y 0.2"],
        ),
        (
            '{"tags": [{"n": "x", "sure": true}, {"n": "y", "sure": false}]}',
            {"topic": f"{CONTENT}.tags.n", "where": {f"{CONTENT}.tags.sure": True}},
            ["a x"],
        ),
        ('["y", "x", "y"]', {"ranked": True}, ["a y -1.0", "a x -2.0"]),
    ],
)
def test_an_answer_under_choices_gives_its_topics(content, keys, expected, write):
    assert read(write(call("a", content)), **BATCH | keys) == expected


def test_an_answer_that_cannot_be_parsed_is_named_and_can_be_left_out(write):
    file = write(call("a", '["x"]'), call("b", '["x", "y', finish_reason="length"))
    with pytest.raises(
        InputError, match=r'model\..* "b", which has the text "\["x", "y".*skip_unusable'
    ):
        read(file, **BATCH)
    finished = {"response.body.choices.finish_reason": "stop"}
    assert read(file, **BATCH, where=finished) == ["a x"]


def test_an_object_without_its_key_says_which_to_add(write):
    with pytest.raises(InputError, match=r"add \.labels to the name"):
        read(write(call("a", '{"labels": ["x"]}')), **BATCH)


def test_conditions_and_scores_go_with_the_topics_of_their_own_item(write):
    def rater(name, accepted, *topics):
        return {"by": name, "ok": accepted, "p": 0.5 + accepted / 4, "r": [{"t": list(topics)}]}

    file = write(
        {
            "id": "a",
            "notes": [rater("ann", False, "x", "y"), rater("bo", True), rater("cy", True, "z")],
        },
        {"id": "b", "notes": [rater("bo", True, "x")]},
    )
    keys = {"article": "id", "topic": "notes.r.t"}
    assert read(file, **keys, where={"notes.by": "ann"}) == ["a x", "a y"]
    assert read(file, **keys, positive_if={"notes.ok": True}) == ["a", "a", "a z", "b x"]
    assert read(file, **keys, score="notes.p") == ["a x 0.5", "a y 0.5", "a z 0.75", "b x 0.75"]


def test_scores_by_key_within_a_list(write):
    file = write({"id": "a", "results": [{"scores": {"x": 0.25, "y": 0.75}}]})
    assert read(file, article="id", topic="results.scores") == ["a x 0.25", "a y 0.75"]


def line_of_config(message, key):
    """The first that a message offers for that key."""
    return yaml.safe_load(
        next(part for part in message.split("`") if f".{key}: " in part)
    ).popitem()[1]


def test_failed_calls_are_a_doubt_that_its_own_line_settles(write):
    model = {"path": write(call("a", '["x"]'), failed_call("b"), call("c", "[]")), **BATCH}
    truth = pairs("a x", "b x", "c")
    report = evaluate_quickly(truth=truth, predictions=model)
    assert doubts(report) == [("model", "failed_rows")]
    model["where"] = line_of_config(codes(report)["failed_rows"], "where")
    report = evaluate_quickly(truth=truth, predictions=model, unanswered="skip")
    assert (doubts(report), report.value("micro_f1"), report.runs["articles"].item()) == ([], 1, 2)
    assert read(write(call("a", '["x"]')), **BATCH, where=model["where"]) == ["a x"]


LABELS = BATCH | {"topic": f"{CONTENT}.labels"}


@pytest.mark.parametrize(
    "unusable",
    [
        call("b", '{"Topics": ["x"]}'),
        call("b", "", finish_reason="length"),
        call("b", None, finish_reason="content_filter"),
        {"custom_id": "b", "response": None},
    ],
    ids=["another key", "empty", "null", "no response"],
)
def test_a_missing_answer_is_a_doubt_that_its_own_line_settles(unusable, write):
    answers = call("a", '{"labels": ["x"]}'), call("c", '{"labels": []}'), call("d", "None")
    model = {"path": write(*answers, unusable), **LABELS, "no_topic": "None"}
    settings = {"truth": pairs("a x", "b x", "c", "d"), "unanswered": "skip"}
    report = evaluate_quickly(predictions=model, **settings)
    assert doubts(report) == [("model", "failed_rows")]
    assert "for 1 article," in codes(report)["failed_rows"]
    model["skip_unusable"] = line_of_config(codes(report)["failed_rows"], "skip_unusable")
    report = evaluate_quickly(predictions=model, **settings)
    assert (doubts(report), report.value("micro_f1"), report.runs["articles"].item()) == ([], 1, 3)


@pytest.mark.parametrize("content", ["Sorry, no.", '["x"]', '```{"labels": []}``` Anything else?'])
def test_prose_and_other_forms_can_be_left_out(content, write):
    file = write(call("a", '{"labels": ["x"]}'), call("b", content))
    with pytest.raises(InputError, match=r'article "b", .*skip_unusable'):
        read(file, **LABELS)
    finished = {"response.body.choices.finish_reason": "stop"}
    assert read(file, **LABELS, skip_unusable=True, where=finished) == ["a x"]


def test_two_answers_to_one_call_are_not_taken_together(write):
    record = call("a", '["x"]')
    other = call("a", '["y"]', finish_reason="length")
    record["response"]["body"]["choices"] += other["response"]["body"]["choices"]
    with pytest.raises(InputError, match="has 2 answers"):
        read(write(record), **BATCH)
    first = {"response.body.choices.finish_reason": "stop"}
    assert read(write(record), **BATCH, where=first) == ["a x"]


def test_an_order_does_not_override_flags_or_scores(write):
    with pytest.raises(InputError, match="ranked would ignore"):
        read(write(call("a", '{"x": false, "y": true}')), **BATCH, ranked=True)


@pytest.mark.parametrize(("first", "expected"), [(0, []), (1, [("model", "shifted_rows")])])
def test_numbered_rows_beside_ids_from_one_are_a_doubt(first, expected):
    rows = pl.DataFrame({"topic": ["x", "y", "z"] * 10})
    truth = rows.with_row_index("article_id", first)
    report = evaluate_quickly(truth=truth, predictions={"path": rows, "numbered_rows": True})
    assert doubts(report) == expected


def test_a_column_of_errors_in_plain_parquet_is_seen_only_where_topics_are_empty():
    rows = pairs("a x", "b")
    models = {
        "failed": rows.with_columns(error=pl.Series([None, "timeout"])),
        "sound": rows.with_columns(failed=False),
    }
    report = evaluate_quickly(truth=pairs("a x", "b x"), predictions=models)
    assert doubts(report) == [("failed", "failed_rows")]


def test_a_skipped_task_is_a_doubt_that_its_own_line_settles(write):
    def task(article, was_cancelled, *topics):
        return {"id": article, "done": [{"was_cancelled": was_cancelled, "topics": list(topics)}]}

    truth = {"path": write(task("a", False, "x"), task("b", True), task("c", False))}
    truth |= {"article": "id", "topic": "done.topics"}
    settings = {"truth": truth, "predictions": pairs("a x", "b x", "c"), "population": "truth"}
    truth["where"] = line_of_config(
        codes(evaluate_quickly(**settings))["ignored_truth_column"], "where"
    )
    report = evaluate_quickly(**settings)
    assert (doubts(report), report.value("micro_f1"), report.runs["articles"].item()) == ([], 1, 2)


@pytest.mark.parametrize(
    ("content", "path"),
    [('["x", "y"]', CONTENT), ('{"labels": ["x"], "why": "so"}', f"{CONTENT}.labels")],
)
def test_init_reads_a_batch_of_answers(content, path, write, tmp_path):
    file = write(*(call(f"a{number}", content) for number in range(3)), failed_call("a3"))
    truth = (
        save({"truth.parquet": pairs("a0 x", "a1 x", "a2 y", "a3 y")}, tmp_path) / "truth.parquet"
    )
    command("init", tmp_path / "c.yaml", "--truth", truth, "--predictions", file)
    written = yaml.safe_load((tmp_path / "c.yaml").read_text())["predictions"]["model"]
    assert written == BATCH | {
        "path": file.name,
        "topic": path,
        "where": {"response.body.error": [""]},
    }


def test_init_numbers_the_rows_of_two_tables_without_ids(tmp_path):
    save({"t.csv": "x,y\n1,0\n0,1\n1,1\n", "s.csv": "x,y\n0.9,0.2\n0.6,0.7\n0.8,0.1\n"}, tmp_path)
    command(
        "init",
        tmp_path / "c.yaml",
        "--truth",
        tmp_path / "t.csv",
        "--predictions",
        tmp_path / "s.csv",
    )
    assert evaluate(tmp_path / "c.yaml", **QUICK, report=False).value("micro_f1") == 0.75
