"""The textbook methods, on scikit-learn. Each learns from a sample and returns its tagger."""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from tagscore.baselines.features import TEXT, Sample
from tagscore.configs.errors import InputError
from tagscore.runtime.log import log

MOST_CLASSES = 500
MOST_WORDS = 50_000
_FOLDS = 5  # scikit-learn's default

Tagger = Callable[[Any], pl.Series]  # from a matrix of features to each row's list of topics


@dataclass(frozen=True)
class Lesson:
    """A sample as scikit-learn takes it."""

    sample: Sample
    encoder: Any  # from a table of features to their matrix
    matrix: Any
    estimator: Any
    fewest: int = 1  # articles that a topic or labelset needs in order to be learned


def prepare(sample: Sample, estimator: Any) -> Lesson:
    if sample.features.columns == [TEXT]:
        words = TfidfVectorizer(sublinear_tf=True, max_features=MOST_WORDS)
        steps = [FunctionTransformer(pl.DataFrame.to_series), words]
    else:
        steps = [FunctionTransformer(pl.DataFrame.to_numpy)]
        if estimator is None:
            steps.append(StandardScaler())
    encoder = make_pipeline(*steps)
    try:
        matrix = encoder.fit_transform(sample.features)
    except ValueError as error:
        raise InputError(f"--train-features gives nothing to learn from: {error}.") from None
    return Lesson(sample, encoder, matrix, _seeded(LinearSVC() if estimator is None else estimator))


def _seeded(estimator: Any) -> Any:
    seeds = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(seeds, 0))


def _by_topic(lesson: Lesson, model: Any) -> Tagger:
    """Fit a model of the sample's indicator matrix. A topic on every article needs no model."""
    topics, pairs = lesson.sample.topics, lesson.sample.pairs
    truth = np.zeros((lesson.matrix.shape[0], len(topics)), np.int8)
    truth[pairs["row"], pairs["topic"].cast(pl.Enum(topics)).to_physical()] = 1
    learned = truth.sum(axis=0) >= lesson.fewest
    topics, truth = topics.filter(learned), truth[:, learned]
    varies = ~truth.all(axis=0)
    if varies.any():
        model.fit(lesson.matrix, truth[:, varies])

    def tag(matrix: Any) -> pl.Series:
        chosen = np.ones((matrix.shape[0], len(topics)), bool)
        if varies.any():
            chosen[:, varies] = model.predict(matrix).reshape(len(chosen), -1)
        return _lists(chosen, topics)

    return tag


def _lists(chosen: npt.NDArray[np.bool_], topics: pl.Series) -> pl.Series:
    names = topics.to_numpy()
    return pl.Series([names[row].tolist() for row in chosen], dtype=pl.List(pl.String))


def binary_relevance(lesson: Lesson) -> Tagger:
    return _by_topic(lesson, MultiOutputClassifier(lesson.estimator))


def classifier_chain(lesson: Lesson) -> Tagger:
    """Common topics come first, since the rest then build on the surest predictions."""
    return _by_topic(lesson, ClassifierChain(lesson.estimator))


def multilabel_tree(lesson: Lesson) -> Tagger:
    return _by_topic(lesson, DecisionTreeClassifier(min_samples_leaf=2, random_state=0))


def label_powerset(lesson: Lesson) -> Tagger:
    labelsets: list[tuple[str, ...]] = [()] * lesson.matrix.shape[0]
    for row, topic in lesson.sample.pairs.iter_rows():
        labelsets[row] += (topic,)
    counts = Counter(labelsets)
    commonest = counts.most_common(MOST_CLASSES)
    common = [labelset for labelset, articles in commonest if articles >= lesson.fewest]
    classes = {labelset: number for number, labelset in enumerate(common)}
    rows = [row for row, labelset in enumerate(labelsets) if labelset in classes]
    if len(rows) < len(labelsets):
        log.warning(
            f"label_powerset learns the commonest {len(classes):,} of {len(counts):,} labelsets, "
            f"and leaves out the {len(labelsets) - len(rows):,} articles that have another."
        )
    lists = pl.Series(list(map(list, classes)), dtype=pl.List(pl.String))
    if len(classes) == 1:
        return lambda matrix: lists.new_from_index(0, matrix.shape[0])
    model = clone(lesson.estimator)
    with warnings.catch_warnings():  # it takes many small classes for a sign of regression
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(lesson.matrix[rows], [classes[labelsets[row]] for row in rows])
    return lambda matrix: lists.gather(model.predict(matrix))


# Each method, and the most topics that it takes.
METHODS: dict[str, tuple[Callable[[Lesson], Tagger], int | None]] = {
    "binary_relevance": (binary_relevance, 1000),
    "classifier_chain": (classifier_chain, 500),
    "label_powerset": (label_powerset, None),
    "multilabel_tree": (multilabel_tree, 500),
}


def train(method: str, lesson: Lesson) -> Tagger:
    """An estimator that cross-validates fails on rare topics, so it gets a try without them."""
    learn = METHODS[method][0]
    try:
        try:
            return learn(lesson)
        except ValueError:
            tagger = learn(replace(lesson, fewest=_FOLDS))
    except (TypeError, ValueError) as error:
        raise InputError(f"{method}: the estimator cannot learn from this: {error}") from error
    log.warning("%s leaves out what has under %d examples, for its estimator.", method, _FOLDS)
    return tagger


def require_few_topics(methods: list[str], topics: int) -> None:
    able = [name for name, (_, most) in METHODS.items() if most is None or topics <= most]
    if unable := set(methods) - set(able):
        name = min(unable)
        raise InputError(
            f"{name} takes at most {METHODS[name][1]:,} topics, and the training sample has "
            f"{topics:,}. Keep only the commonest in --train-truth, or use --method "
            f"{' or '.join(able)}."
        )
