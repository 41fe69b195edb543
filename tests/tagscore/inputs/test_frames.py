import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import f1_score, label_ranking_loss

from tagscore import InputError, evaluate
from tests.support import Tags, evaluate_quickly

TAGS = Tags.random(0)
CHOSEN = TAGS.scores >= 0.5


def table(matrix):
    return pl.DataFrame({"article_id": range(len(matrix)), "topic": label_sets(matrix)})


def label_sets(matrix):
    return [np.flatnonzero(row).tolist() for row in matrix]


def with_stored_zeros(matrix):
    sparse = csr_matrix(np.ones(matrix.shape))
    sparse.data[:] = matrix.ravel()
    return sparse


FORMS = {
    "dense": np.asarray,
    "nested": lambda matrix: matrix.astype(int).tolist(),
    "sparse": csr_matrix,
    "stored zeros": with_stored_zeros,
    "sets": lambda matrix: list(map(set, label_sets(matrix))),
    "polars": table,
    "lazy": lambda matrix: table(matrix).lazy(),
    "arrow": lambda matrix: table(matrix).to_arrow(),
    "pandas": lambda matrix: pd.DataFrame(table(matrix).to_dict(as_series=False)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_agrees_with_scikit_learn(form):
    report = evaluate_quickly(truth=FORMS[form](TAGS.truth), predictions=FORMS[form](CHOSEN))
    for average in ("macro", "samples"):
        expected = f1_score(TAGS.truth, CHOSEN, average=average, zero_division=0)
        assert report.value(f"{average}_f1") == pytest.approx(expected)


def test_a_matrix_of_scores_is_ranked_and_takes_names():
    scores = np.nan_to_num(TAGS.scores)
    report = evaluate_quickly(
        truth=TAGS.truth, predictions=scores, topics=TAGS.topics, ranking=True
    )
    assert report.value("ranking_loss") == pytest.approx(label_ranking_loss(TAGS.truth, scores))
    assert report.topic_metrics["topic"].to_list() == TAGS.topics


def test_a_sparse_matrix_stays_sparse():
    diagonal = np.arange(100_000)  # 80 GB if it were dense
    matrix = csr_matrix((np.ones(len(diagonal)), (diagonal, diagonal)))
    assert evaluate(truth=matrix, predictions=matrix).value("micro_f1") == 1


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        (TAGS.truth, CHOSEN[1:], "59 rows"),
        (TAGS.truth, CHOSEN[:, 1:], "5 columns"),
        ([[0, 1], [1, 0]], [[0, 1], [1, 0]], "indicator matrix or lists"),
        (table(TAGS.truth), CHOSEN, "truth has article ids"),
        (TAGS.truth, [CHOSEN, CHOSEN], "no table, matrix or list"),
        (table(TAGS.truth), pl.DataFrame(CHOSEN), '^predictions has no column "article_id"'),
        (["sport"], ["sport"], "set of topics"),
    ],
)
def test_what_is_mismatched_or_ambiguous_is_refused(truth, predicted, message):
    with pytest.raises(InputError, match=message):
        evaluate_quickly(truth=truth, predictions=predicted)


def test_a_text_classification_pipelines_own_output_is_taken():
    predicted = [[{"label": "a", "score": 0.9}, {"label": "b", "score": 0.2}], []]
    assert (
        evaluate_quickly(truth=[{"a"}, set()], predictions=predicted).value("subset_accuracy") == 1
    )


@pytest.mark.parametrize("name", ["topics", "thresholds"])
def test_a_model_may_be_named_like_a_side_table(name):
    report = evaluate_quickly(truth=[{"a"}, {"b"}], predictions={name: [{"a"}, set()]})
    assert report.value("micro_recall", name) == 0.5
