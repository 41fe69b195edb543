"""From exports to a config that reads them rightly, or that says where it cannot tell."""

import json

import polars as pl
import pytest
import yaml

from tagscore import evaluate
from tests.support import command, pairs, read_pairs, save
from tests.tagscore.inputs.test_layouts import SHAPES, TRUTH

# No first rows can tell these, or they are about several files that differ.
NEED_A_PERSON = {
    "names like patterns",
    "some rows",
    "rejected rows",
    "rejected items",
    "a name like a path",
    "wide with others",
}


def init(folder, *more):
    truth, model = (next(folder.glob(f"{name}*")) for name in ("truth", "model"))
    shown = command("init", folder / "c.yaml", "--truth", truth, "--predictions", model, *more)
    assert shown.exit_code == 0, shown.stderr
    return yaml.safe_load((folder / "c.yaml").read_text()), shown.stdout


@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - NEED_A_PERSON))
def test_it_finds_the_keys_for_every_shape(shape, tmp_path):
    files, options = SHAPES[shape]
    save(files, tmp_path / "model")
    config, _ = init(save({"truth.parquet": TRUTH}, tmp_path))
    guessed = config["predictions"]["model"] | {"path": tmp_path / "model"}
    assert read_pairs(**guessed) == read_pairs(tmp_path / "model", **options)


def test_two_exports_give_the_right_number_and_suggestions(tmp_path):
    results = [
        {"uri": "p1", "label": "Tennis", "conf": 0.9},
        {"uri": "p2", "label": "Golf", "conf": 0.2},
    ]
    files = {
        "truth.csv": "id;Story;tags;answer\n1;a;p1|p3;accept\n2;a;p2;reject\n3;b;p2;accept\n",
        "model.jsonl": "\n".join(
            json.dumps({"meta": {"id": id}, "results": results}) for id in "ab"
        ),
        "list.csv": "key,desk,out\na,x,13.02.2026\nb,x,1.03.2026\nc,y,1.03.2026\nd,y,1.03.2026\n",
    }
    _, shown = init(save(files, tmp_path), "--articles", tmp_path / "list.csv")
    assert "topic: results.uri  # another input has the same topics" in shown
    text = (tmp_path / "c.yaml").read_text()
    suggested = text.partition("# You could add:\n")[2].replace("\n# ", "\n").removeprefix("# ")
    (tmp_path / "c.yaml").write_text(f"{text}{suggested}report: false\n")
    report = evaluate(tmp_path / "c.yaml")
    assert (report.value("micro_precision"), report.value("micro_recall")) == (1 / 2, 1 / 3)
    assert set(report.metrics["slice"]) >= {"all", "desk"} and report.timeline.height


@pytest.mark.parametrize(
    ("model", "key"),
    [
        (pairs("1 a").with_columns(raw=0.5, calibrated=0.4), "score"),
        (pairs("1 a 2.5", "1 b -3"), "threshold"),
        (pl.DataFrame({"article_id": [1], "first": ["p"], "second": ["q"]}), "topic"),
        (pl.DataFrame({"article_id": [1], "topic": ["arts, culture"]}), "separator"),
        (pl.DataFrame({"article_id": [1], "topic": ["0 1 0"]}), "layout"),
        (pairs("1 a").with_columns(latency=0.2), "score"),
        (pairs("1 a", "1 b").with_columns(predicted=pl.Series([1, 0])), "positive_if"),
        (pairs("1 a", "2 b").with_columns(topic_2=pl.Series(["b", None])), "topic"),
        (pl.DataFrame({"article_id": [1], "topic": ["[a, b]"]}), "layout"),
        (pl.DataFrame({"article_id": [1], "a": [1], "b": [0], "is_test": [1]}), "ignore"),
        (pairs("1 a", "1 b").with_columns(version=pl.Series([7, 8])), "where"),
    ],
)
def test_where_it_cannot_tell_it_does_not_pick(model, key, tmp_path):
    config, shown = init(save({"truth": pairs("1 a", "2 b"), "model": model}, tmp_path))
    assert config["predictions"]["model"][key] == "???"
    assert "Decide on the 1 line with ???" in shown
    assert f"predictions.model.{key}: is still ???" in command("check", tmp_path / "c.yaml").stderr


def test_one_file_with_both_sides_is_not_compared_with_itself(tmp_path):
    both = pl.DataFrame({"id": ["x", "y"], "labels": [["a"], ["b"]], "preds": [["a"], ["a"]]})
    config, _ = init(save({"truth": both, "model": both}, tmp_path))
    assert (config["truth"]["topic"], config["predictions"]["model"]["topic"]) == (
        "labels",
        "preds",
    )


@pytest.mark.parametrize(
    ("column", "values", "key"),
    [
        ("false_positive", [True, False], "positive_if"),
        ("answer", ["accept", "ignore"], "positive_if"),
        ("was_cancelled", [False, True], "where"),
    ],
)
def test_it_asks_about_verdicts_that_are_no_plain_yes_or_no(column, values, key, tmp_path):
    truth = pairs("1 a", "2 b").with_columns(pl.Series(column, values))
    config, _ = init(save({"truth": truth, "model": pairs("1 a")}, tmp_path))
    assert config["truth"][key] == "???"


def test_row_numbers_are_not_preferred_to_other_ids(tmp_path):
    rows = pl.DataFrame({"ref": list("uvwxyz"), "topic": "a"})
    files = {"truth": rows.with_row_index("id"), "model": rows.reverse().with_row_index("id")}
    assert init(save(files, tmp_path))[0]["truth"]["article"] == "???"


def test_it_warns_if_the_two_sides_share_no_topic(tmp_path):
    _, shown = init(save({"truth": pairs("1 a"), "model": pairs("1 prob_a")}, tmp_path))
    assert "truth and predictions.model share no topic" in shown


def test_the_vocabulary_shows_names_and_made_up_topics(tmp_path):
    files = {
        "truth.csv": "article_id,topic\n1,15\n2,17\n2,15\n",
        "model.csv": "article_id,topic\n1,Sport\n2,weather.|Mortgages\n",
        "codes.csv": "topic,name\n15,sport\n17,weather\n",
    }
    config, shown = init(save(files, tmp_path), "--topics", tmp_path / "codes.csv")
    assert "match" not in config["truth"] and "such as Mortgages" in shown
    assert evaluate(tmp_path / "c.yaml").value("micro_precision") == pytest.approx(2 / 3)


def test_topics_of_another_kind_or_of_truth_are_not_called_made_up(tmp_path):
    files = {"truth": pairs("1 15", "2 99"), "model": pairs("1 medtop:15"), "codes": pairs("1 15")}
    config, shown = init(save(files, tmp_path), "--topics", tmp_path / "codes")
    assert "unknown_topics" not in config
    assert "truth has topics that `topics` lacks" in shown and "`name`: medtop:15" in shown


def test_it_never_overwrites(tmp_path):
    save({"c.yaml": "mine"}, tmp_path)
    assert command("init", tmp_path / "c.yaml", "--truth", "-").exit_code == 2
    assert (tmp_path / "c.yaml").read_text() == "mine"


def test_it_reads_only_the_start_of_a_file(tmp_path):
    rows = "article_id,topic\n" + "1,a\n" * 100_000
    config, _ = init(save({"truth.csv": rows.encode() + b"\xff", "model.csv": rows}, tmp_path))
    assert config["truth"] == {"path": "truth.csv", "article": "article_id", "topic": "topic"}


def test_a_column_like_a_storys_id_is_suggested_as_the_cluster(tmp_path):
    listed = TRUTH.select("article_id").unique().with_columns(story_id=pl.lit("s"))
    save({"truth.parquet": TRUTH, "model.parquet": TRUTH, "articles.parquet": listed}, tmp_path)
    init(tmp_path, "--articles", tmp_path / "articles.parquet")
    taken_up = (tmp_path / "c.yaml").read_text().replace("# cluster:", "cluster:")
    assert yaml.safe_load(taken_up)["articles"]["cluster"] == "story_id"
