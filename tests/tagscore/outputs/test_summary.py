"""The one summary, as text, as Markdown and as JSON, and in Python."""

import json

import pytest
from markdown_it import MarkdownIt

from tagscore import InputError, evaluate
from tests.support import HOSTILE, command, evaluate_quickly, pairs, told, write_config


def test_what_failed_comes_first_and_the_next_step_follows_from_it(bad_night):
    text = told(bad_night)
    in_order = [
        "1 of 2 checks failed",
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
