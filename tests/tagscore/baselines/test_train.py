from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tagscore import InputError, train_baselines
from tests.support import DATA, Tags, command, evaluate_quickly, needs_data, pairs, write_days


@needs_data
@pytest.mark.long
def test_the_defaults_reach_the_textbook_scores_on_reuters(tmp_path):
    """On its ten commonest topics, at the classifiers' own thresholds."""
    truth = pl.read_parquet(DATA / "reuters/train_truth.parquet")
    topics = truth["topic"].drop_nulls().value_counts(sort=True)["topic"][:10].to_list()
    truth.filter(pl.col("topic").is_in(topics)).write_parquet(tmp_path / "truth.parquet")
    folders = train_baselines(
        train_features=DATA / "reuters/text/train.parquet",
        train_truth=tmp_path / "truth.parquet",
        features=DATA / "reuters/text/test.parquet",
        output=tmp_path / "out",
    )
    report = evaluate_quickly(
        truth=DATA / "reuters/truth", predictions=folders, topics=topics, unknown_topics="ignore"
    )
    targets = dict.fromkeys(["binary_relevance", "classifier_chain", "label_powerset"], 0.9)
    targets["multilabel_tree"] = 0.8
    for method, target in targets.items():
        assert report.value("micro_f1", method) >= target


@needs_data
def test_binary_relevance_reproduces_the_scores_that_scikit_multilearn_publishes(tmp_path):
    folder = DATA / "emotions-split"
    folders = train_baselines(
        train_features=folder / "train_features.parquet",
        train_truth=folder / "train_truth.parquet",
        features=folder / "test_features.parquet",
        output=tmp_path,
        methods=["binary_relevance"],
        estimator=SVC(gamma="auto"),
    )
    report = evaluate_quickly(truth=folder / "test_truth.parquet", predictions=folders)
    assert report.value("hamming_loss") == pytest.approx(0.264851, abs=5e-7)
    assert report.value("subset_accuracy") == pytest.approx(0.143564, abs=5e-7)


@pytest.fixture
def paths(tmp_path):
    """Noisy numeric features. One topic is on every training article, and one on a single one."""
    for seed, name in enumerate(["train_features", "features"]):
        tags = Tags.random(seed, articles=90)
        noisy = tags.truth + np.random.default_rng(seed).normal(0, 0.7, tags.truth.shape)
        write_days(tags.articles.drop("desk").hstack(pl.DataFrame(noisy)), tmp_path / name)
        if name == "train_features":
            always = tags.articles.select("article_id", topic=pl.lit("news"))
            truth = pl.concat([tags.tables["truth"].drop("date"), always, pairs("a0-0 rare")])
            truth.write_parquet(tmp_path / "train_truth")
    return {
        name: tmp_path / name for name in ("train_features", "train_truth", "features", "output")
    }


def labelsets(path):
    sets = pl.read_parquet(path).group_by("article_id").agg(pl.col("topic").drop_nulls())
    return {article: frozenset(topics) for article, topics in sets.rows()}


def test_every_run_tags_every_article_alike_and_keeps_its_partition(paths):
    runs = [
        {name: labelsets(folder) for name, folder in train_baselines(**paths, sample=70).items()}
        for _ in range(2)
    ]
    assert runs[0] == runs[1]
    for method, tagged in runs[0].items():
        assert len(tagged) == 90
        assert all("news" in topics for topics in tagged.values())
        assert Path(paths["output"], method, "date=2026-03-02").is_dir()


def test_label_powerset_predicts_only_labelsets_that_it_saw(paths):
    folders, seen = train_baselines(**paths), set(labelsets(paths["train_truth"]).values())
    assert set(labelsets(folders["label_powerset"]).values()) <= seen
    assert set(labelsets(folders["binary_relevance"]).values()) - seen


def test_the_chain_builds_on_its_own_predictions_and_not_on_the_truth(paths):
    """The topic b goes with a, and a with x = 1 on all but the last article."""
    features = pl.DataFrame({"article_id": range(10), "x": [0] * 5 + [1] * 5})
    features.write_parquet(file := paths["output"].with_name("x.parquet"))
    pairs(*(f"{number} {topic}" for number in range(5, 9) for topic in "ab")).write_parquet(
        paths["train_truth"]
    )
    folders = train_baselines(
        **paths | {"train_features": file, "features": file},
        methods=["classifier_chain"],
        estimator=DecisionTreeClassifier(),
    )
    tagged = labelsets(folders["classifier_chain"])
    assert (tagged["9"], tagged["0"]) == ({"a", "b"}, set())


def test_the_command_reports_the_sample_the_overlap_and_the_config(paths):
    paths["features"] = paths["train_features"]
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in paths.items()]
    shown = command("baselines", *flags, "--sample=50", "--method=multilabel_tree", "--no-prefect")
    assert "a seeded sample of 50 of 90 articles" in shown.stdout
    assert ["attributes", "6"] in [line.split() for line in shown.stdout.splitlines()]
    assert f"  multilabel_tree: {paths['output']}/multilabel_tree" in shown.stdout
    assert "overlap in 50 of the 90" in shown.stderr


def test_too_many_topics_are_refused_before_training(paths):
    pairs(*(f"a0-0 t{number}" for number in range(501))).write_parquet(paths["train_truth"])
    with pytest.raises(InputError, match=r"at most 500 topics.*binary_relevance or label_powerset"):
        train_baselines(**paths)
    assert not list(paths["output"].iterdir())


def test_a_rare_topic_does_not_stop_an_estimator_that_cross_validates(paths):
    folders = train_baselines(**paths, estimator=CalibratedClassifierCV())
    assert all(len(labelsets(folder)) == 90 for folder in folders.values())
