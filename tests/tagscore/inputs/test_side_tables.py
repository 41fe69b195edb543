import polars as pl
import pytest

from tagscore import InputError
from tests.support import DATA, evaluate_quickly, needs_data, pairs


@pytest.mark.parametrize(
    ("parents", "message"), [(["b", "a"], "go round: a -> b -> a"), (["z", None], 'parent "z"')]
)
def test_a_broken_hierarchy_is_refused(parents, message):
    topics = pl.DataFrame({"topic": ["a", "b"], "parent": parents})
    with pytest.raises(InputError, match=message):
        evaluate_quickly(truth=pairs("1 a"), predictions=pairs("1 a"), topics=topics)


@needs_data
def test_in_the_iptc_tree_golf_is_nearer_to_tennis_than_politics_is():
    file = DATA / "iptc_media_topics.csv"
    code = dict(pl.read_csv(file, infer_schema=False).select("name", "topic").rows())
    models = {name: pairs(f"1 {code[name]}") for name in ("golf", "election")}
    report = evaluate_quickly(
        truth=pairs(f"1 {code['tennis']}"), predictions=models, topics=file, confusions=True
    )
    assert report.value("hierarchical_f1", "golf") == pytest.approx(2 / 3)
    assert report.value("hierarchical_f1", "election") == 0
    assert set(report.confusions["missed_name"]) == {"tennis"}
