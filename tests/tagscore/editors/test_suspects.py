import numpy as np
import polars as pl
import pytest

from benchmarks import editors
from tagscore import InputError, suspects
from tests.support import DATA, Tags, needs_data, pairs


def planted(wrong):
    """A model whose scores are the real chances, and truth in which that many cells are flipped."""
    tags, random = Tags.random(0, articles=3000, topics=8), np.random.default_rng(0)
    tags.scores = 1 / (1 + np.exp(-random.normal(-4, 5, tags.truth.shape)))
    tags.truth = random.random(tags.scores.shape) < tags.scores
    is_flipped = np.zeros(tags.truth.shape, bool)
    for side in (tags.truth, ~tags.truth):
        is_flipped.flat[random.choice(np.flatnonzero(side), wrong // 2, False)] = True
    tags.truth ^= is_flipped
    return tags, set(tags.pairs(is_flipped)["article_id", "topic"].rows())


def listed(tmp_path, name="found.csv", **settings):
    found = suspects(**settings, to=tmp_path / name, size=100)
    return pl.read_csv(found.path), found


@pytest.mark.parametrize("scale", ["probabilities", "logits", "one stray"])
def test_planted_errors_come_first_with_their_kind_and_a_fair_chance(tmp_path, scale):
    tags, flipped = planted(400)
    if scale == "logits":
        tags.scores = np.log(tags.scores / (1 - tags.scores))
    if scale == "one stray":
        tags.scores[0, 0] = -999
    rows, found = listed(tmp_path, **tags.tables, examples={"columns": ["desk"]})
    assert rows.columns == ["article_id", "topic", "kind", "chance", "desk"]
    assert rows["chance"].is_sorted(descending=True)
    hits = len(flipped & set(rows["article_id", "topic"].rows()))
    assert hits >= 90
    assert rows["chance"].sum() == pytest.approx(hits, abs=5)
    true = set(tags.tables["truth"]["article_id", "topic"].rows())
    kinds = {(row[:2] in true, row[2]) for row in rows.rows()}
    assert kinds == {(True, "spurious"), (False, "missing")}
    assert found.warnings == []


def test_truth_without_errors_has_low_chances(tmp_path):
    rows, _ = listed(tmp_path, **planted(0)[0].tables)
    assert rows["chance"].sum() < 20


def test_a_weak_model_is_called_so(tmp_path):
    tags, _ = planted(400)
    tags.scores = np.random.default_rng(1).random(tags.scores.shape)
    assert "model is too weak" in str(listed(tmp_path, **tags.tables)[1])


def test_the_list_is_the_same_for_any_layout(tmp_path, daily_shards):
    tags, _ = planted(400)
    whole, _ = listed(tmp_path, "a.csv", **tags.tables)
    assert whole.equals(listed(tmp_path, "b.csv", **tags.write(tmp_path))[0])


def test_neither_an_unanswered_article_nor_an_unlisted_cell_is_a_suspect(tmp_path):
    answers = pl.DataFrame(
        {"article_id": ["a1", "a1", "a2"], "topic": list("xyx"), "ok": [1, 0, 1]}
    )
    truth = {"path": answers, "positive_if": {"ok": 1}, "unlisted": "unknown"}
    rows, _ = listed(tmp_path, truth=truth, predictions=pairs("a1 x 0.9", "a1 y 0.9", "a1 z 0.99"))
    assert set(rows["article_id", "topic"].rows()) == {("a1", "x"), ("a1", "y")}


def test_it_goes_by_the_first_model_with_scores(tmp_path):
    settings = {"truth": pairs("a1 x"), "predictions": {"a": pairs("a1 x"), "b": pairs("a1 x 0.2")}}
    assert "by the scores of b" in str(listed(tmp_path, **settings)[1])
    with pytest.raises(InputError, match="a has none"):
        listed(tmp_path, "other.csv", **settings, model="a")


@needs_data
@pytest.mark.parametrize("name", ["reuters", "litcovid"])
def test_errors_that_are_planted_in_real_labels_are_found(name):
    planted, is_too_weak = editors.one_planting(DATA, name, is_even=False, noise=0, seed=0)
    assert planted >= 85
    assert not is_too_weak
