import polars as pl
import pytest

from tagscore import InputError
from tests.support import codes, evaluate_quickly, pairs

ARTICLES = pl.DataFrame(
    {"article_id": [1, 2, 3], "date": ["2026-03-01", "2026-03-02", "2026-03-03"]}
)


@pytest.fixture
def run(tmp_path):
    def with_topics(lines, truth, **settings):
        file = tmp_path / "topics.csv"
        file.write_text("\n".join(["topic,added,retired", *lines]))
        topics = {"path": file, "since": "added", "until": "retired"}
        return evaluate_quickly(
            truth=truth, topics=topics, articles=ARTICLES, **{"dates": {}} | settings
        )

    return with_topics


def test_a_pair_counts_from_its_topics_first_day_to_its_last(run):
    everywhere = pairs("1 a", "2 a", "3 a")
    report = run(["a,2026-03-02,2026-03-02"], everywhere, predictions=everywhere)
    assert report.topic_metrics.filter(slice="all").select("tp", "fp", "fn", "tn").row(0) == (
        1,
        0,
        0,
        2,
    )
    left_out = report.findings.filter(code="rows_left_out")["message"]
    assert len(left_out) == 2
    assert all("2 rows dated outside their topic's lifespan" in message for message in left_out)


def test_it_is_dropped_before_ranking_and_top_k(run):
    predictions = {"path": pairs("1 new 0.9", "1 old 0.8"), "top_k": 1}
    report = run(
        ["old,,", "new,2026-03-02,"], pairs("1 old"), predictions=predictions, ranking=True
    )
    assert report.value("micro_f1") == report.value("micro_average_precision") == 1
    assert report.runs["topics"].item() == 2


def test_a_renamed_topic_lives_as_long_as_all_of_its_names(run):
    lines = ["old,2026-03-01,2026-03-01", "new,2026-03-02,2026-03-02"]
    report = run(lines, pairs("1 old", "2 new", "3 new"), aliases={"old": "new"}, traits=True)
    assert report.topic_traits.select("topic", "articles").rows() == [("new", 2)]
    assert "1 row dated outside" in codes(report)["rows_left_out"]


@pytest.mark.parametrize(
    ("lines", "settings", "words"),
    [
        (["a,1 March,"], {}, r'topics\.csv: the column "added" holds "1 March"'),
        (
            ["a,2026-03-02,2026-03-01"],
            {},
            r'topics\.csv: the "added" of the topic "a", .* is after',
        ),
        (["a,,2026-03-01", "a,2026-03-03,"], {}, '"a" has two lifespans'),
        (["a,,"], {"dates": None}, "topics: since and until go by the articles' dates"),
    ],
)
def test_a_bad_lifespan_is_refused(lines, settings, words, run):
    with pytest.raises(InputError, match=words):
        run(lines, pairs("1 a"), **settings)


def test_a_named_column_must_be_there():
    topics = {"path": pl.DataFrame({"topic": ["a"]}), "since": "added"}
    with pytest.raises(InputError, match=r'(?s)no column "added".*as topics\.since'):
        evaluate_quickly(truth=pairs("1 a"), topics=topics, articles=ARTICLES, dates={})
