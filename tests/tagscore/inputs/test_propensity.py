import math

import pytest

from tagscore import InputError
from tests.support import codes, evaluate_quickly, pairs

TAGS = {"truth": pairs("1 common", "1 rare"), "predictions": pairs("1 common 0.9", "1 rare 0.6")}


def test_training_tags_are_read_like_truth_and_again_when_they_change(tmp_path):
    file = tmp_path / "training.csv"
    settings = TAGS | {
        "ranking": {"propensity": {"truth": {"path": file, "separator": "|"}, "a": 1, "b": 1}},
        "aliases": {"old": "common"},
        "output": tmp_path / "out",
    }
    file.write_text("article_id,topic\n1,common|old\n2,old\n2,old\n3,common|rare\n4,\n")
    common, rare = (1 + (math.log(4) - 1) * 2 / (tags + 1) for tags in (3, 1))
    assert evaluate_quickly(**settings).value("ps_precision_at_1") == pytest.approx(common / rare)

    file.write_text("article_id,topic\n1,x\n2,y\n3,z\n")
    report = evaluate_quickly(**settings)
    assert report.value("ps_precision_at_1") == 1
    assert "ranking.propensity.truth shares no topic" in codes(report)["unmatched_topics"]


def test_too_few_training_articles_are_refused():
    with pytest.raises(InputError, match="fewer than 3 articles"):
        evaluate_quickly(**TAGS, ranking={"propensity": {"truth": pairs("1 rare", "2 rare")}})
