"""The one summary, as text, as Markdown and as JSON, and in Python."""

import json

import polars as pl
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from tagscore import InputError, evaluate
from tagscore.outputs.summary.parts import Grid
from tagscore.outputs.terminal import show_grid
from tests.support import HOSTILE, QUICK, Tags, command, evaluate_quickly, pairs, told, write_config


def test_what_failed_comes_first_and_the_next_step_follows_from_it(bad_night):
    text = told(bad_night)
    in_order = [
        "The one gate failed",
        "Gate 1: new: micro F1 fell",
        "new left 50% of the 300 articles of 10 March untagged",
        "new has a higher micro F1 than old",
        "But on 10 March, new is behind",
        "for desk source 7",
        "See what changed for new by 10 March",
        "Gate 1: old: micro F1 is",
    ]
    assert sorted(in_order, key=text.index) == in_order


def test_users_text_stays_text_in_markdown():
    report = evaluate_quickly(truth=[{HOSTILE}, {"a"}], predictions=[{"a"}, {"a"}])
    parts = MarkdownIt("commonmark").enable("table").parse(report._repr_markdown_())
    inline = [child for part in parts for child in part.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert HOSTILE.replace("@", "@\u200b") in [child.content for child in inline]


def test_a_printed_report_warns_that_the_scores_were_ignored():
    predictions = pairs("1 a 0.9", "1 b 0.1").rename({"score": "confidence"})
    text = " ".join(repr(evaluate_quickly(truth=pairs("1 a"), predictions=predictions)).split())
    assert "model is in doubt" in text
    assert text.index("confidence") < text.index("Micro F1")


def test_json_and_markdown_are_all_that_stdout_holds(archive, tmp_path):
    config = write_config(tmp_path, **archive, gates=[{"metric": "micro_f1", "min": 1}])
    shown = command("evaluate", config, "--no-prefect", "--format", "json")
    results = json.loads(shown.stdout)
    assert list(results) == [
        *("run_id", "path", "passed", "metrics", "comparisons", "gates", "findings")
    ]
    assert (shown.exit_code, results["passed"]) == (3, False)
    assert results["path"].endswith(results["run_id"])
    assert results["metrics"]["model"]["micro_f1"] == results["gates"][0]["value"]

    shown = command("evaluate", config, "--no-prefect", "--format", "markdown")
    assert shown.stdout.startswith("## news, as of")
    assert results["run_id"][:8] not in shown.stdout


def test_value_takes_a_topic(bad_night):
    row = bad_night.topic_metrics.filter(slice="all", model="old", topic="t03").row(0, named=True)
    assert bad_night.value("recall", "old", topic="t03") == row["tp"] / (row["tp"] + row["fn"])
    with pytest.raises(InputError, match=r'no topic "t033"\. Did you mean "t03"'):
        bad_night.value("recall", "old", topic="t033")


@pytest.mark.parametrize(
    ("argument", "form"),
    [({"threshold": 0.3}, 'predictions={"path": ..., "threshold"'), ({"y_true": []}, "truth=")],
)
def test_a_misplaced_argument_is_answered_with_the_form_that_works(argument, form):
    with pytest.raises(InputError, match=form):
        evaluate(truth=pairs("1 a"), predictions=pairs("1 a 0.4"), **argument)


def test_costs_decide_which_model_is_better():
    truth = [{"a", "b", "c"}] * 200
    bold = [{"a", "b", "c", "d"}, {"a", "b", "c"}] * 100
    models = {"careful": [{"a"}, {"a", "b"}] * 100, "bold": bold}
    report = evaluate_quickly(truth=truth, predictions=models, costs={"invented": 20})
    assert report.value("micro_f1", "bold") > report.value("micro_f1", "careful")
    text = told(report)
    assert "bold has a higher cost per article than careful, beyond noise: +8.50" in text
    assert "replacing" not in text


def test_a_difference_that_logits_leave_undefined_is_drawn(tmp_path):
    models = {"logits": {"path": pairs("1 a 3"), "threshold": 0}, "shares": pairs("1 a 0.9")}
    report = evaluate(truth=pairs("1 a"), predictions=models, output=tmp_path, traits=False)
    assert report.comparisons.filter(metric="brier_score")["difference"].item() is None
    assert "Brier" in (tmp_path / "latest/report.html").read_text()


def test_who_is_served_worst_is_far_and_surely_behind():
    """Per desk: its articles, and in how many of each ten the model finds the topic."""
    desks = {
        "city": (2000, 9),
        "near": (2000, 8),
        "tiny": (10, 1),
        "far, west": (200, 4),
        "lost": (50, 0),
    }
    rows = [
        (desk, number % 10 < found)
        for desk, (size, found) in desks.items()
        for number in range(size)
    ]
    articles = pl.DataFrame(rows, ["desk", "is_found"], orient="row").with_row_index("article_id")
    truth = articles.select("article_id", topic=pl.lit("a"))
    predictions = truth.filter(articles["is_found"])
    text = told(
        evaluate_quickly(truth=truth, predictions=predictions, articles=articles, slices=["desk"])
    )
    assert 'for desk lost (0 on 50 articles) and desk "far, west" (0.571 on 200 articles).' in text


def test_a_topic_that_a_model_never_finds_is_no_gain():
    truth = pairs("0 never", *(f"{article} a" for article in range(9)))
    wild = truth[:-1].vstack(pairs(*(f"{article} never" for article in range(1, 8))))
    text = told(
        evaluate_quickly(
            truth=truth, predictions={"old": wild, "new": truth[1:]}, unanswered="no_tags"
        )
    )
    assert 'Against old, new gains most on "a".' in text


def test_a_command_judges_the_runs_own_days_and_says_that_it_needs_a_config():
    truth = pairs("1 a")
    articles = truth.select("article_id", date=pl.lit("2026-03-01"))
    text = told(
        evaluate_quickly(predictions=truth, articles=articles, dates={}, as_of="2026-03-01")
    )
    assert "`tagscore audit CONFIG --to sheet.csv --as-of 2026-03-01`" in text
    assert "For CONFIG, name a config file" in text


def test_a_command_names_no_config_whose_inputs_were_overridden(archive, tmp_path):
    config = write_config(tmp_path, predictions=archive["predictions"], **QUICK, report=False)
    assert "CONFIG" not in told(evaluate(config, output=tmp_path / "elsewhere"))
    assert "`tagscore audit CONFIG" in told(evaluate(config, predictions=pairs("1 a")))


@pytest.mark.parametrize("reference, is_named", [("old", True), ("new", False)])
def test_explain_is_not_named_for_what_the_reference_loses(reference, is_named):
    """new is better in all, but for the desk that only old serves."""
    truth = pairs(*(f"{article} {article % 2}x" for article in range(400)))
    articles = truth.select("article_id", desk=pl.int_range(400) < 100)
    wrong = truth.with_columns(topic=pl.col("topic").reverse())
    models = {"old": truth[:100].vstack(wrong[100:]), "new": wrong[:100].vstack(truth[100:])}
    settings = {"articles": articles, "slices": ["desk"], "compare_to": reference}
    text = told(evaluate_quickly(truth=truth, predictions=models, **settings))
    assert "new is worse than old in micro F1" in text
    assert ("see why it is worse" in text) == is_named
    assert "on which new loses" not in text


def test_many_models_break_no_number():
    grid = Grid(["Metric", *"abcdefgh", "Predicting nothing"], [["Hamming loss", *["0.00339"] * 9]])
    with (console := Console(width=60)).capture() as shown:
        show_grid(grid, console)
    assert shown.get().count("0.00339") == 9 and "Predicting" in shown.get()


def test_audits_and_suspects_are_named_where_they_are_the_next_step():
    truth = pairs(*(f"{article} a" for article in range(40)))
    assert "`tagscore audit CONFIG --to sheet.csv` draws" in told(
        evaluate_quickly(predictions=truth)
    )
    sampled = {"articles": truth.select("article_id"), "population": "truth"}
    alike = evaluate_quickly(truth=truth[:20], predictions={"a": truth, "b": truth}, **sampled)
    assert "A larger sample may tell the models apart" in told(alike)
    scores = truth.vstack(pairs("0 b", "1 b")).with_columns(score=0.9)
    assert "`tagscore suspects CONFIG" in told(
        evaluate_quickly(truth=truth.vstack(pairs("0 b")), predictions=scores, ranking=True)
    )
    both = {"old": {"path": scores, "threshold": 0.6}, "new": scores}
    assert "`tagscore suspects CONFIG --model new" in told(
        evaluate_quickly(truth=truth.vstack(pairs("0 b")), predictions=both, ranking=True)
    )


def test_names_with_commas_are_quoted_in_a_list():
    with pytest.raises(InputError, match='"crime, law", sport'):
        evaluate_quickly(truth=[{"crime, law", "sport"}], topics=["a"])


def test_a_gate_on_a_window_that_is_not_set_is_refused():
    gate = {"metric": "micro_f1", "min": 0, "slice": "desk/recent", "slice_value": "a\\/b/last_14d"}
    with pytest.raises(InputError, match=r'slice_value.*"last_14d"'):
        evaluate_quickly(
            truth="-", predictions="-", dates={}, slices=[["desk", "recent"]], gates=[gate]
        )


def test_a_small_run_is_not_told_to_partition(tmp_path):
    inputs = Tags.random(0, articles=3000).write(tmp_path)
    inputs["predictions"] = pl.read_parquet(inputs["predictions"], hive_partitioning=False)
    inputs["articles"] = pl.read_parquet(inputs["articles"], hive_partitioning=False)
    report = evaluate_quickly(**inputs)
    assert report.runs["plan"].item() == "hashed" and "regrouped" not in report.findings["code"]
