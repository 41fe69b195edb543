"""Any text gives pairs or a clear error. `--rounds 10000` tries more than the usual few."""

import json
import random

import polars as pl
import pyarrow as pa
import pytest

from tagscore import InputError
from tagscore.configs.inputs import Predictions
from tagscore.inputs.formats import arrow_columns, nested_texts
from tagscore.inputs.reshape import nested_columns, paths
from tagscore.inputs.reshape.long_tables import Reshaping

LETTERS = [*"ab é:,.'\"\\[](){}\n\t\x00 1", "\U0001f4f0", "None", "np.str_(", "\\u", "\\ud83d"]


@pytest.fixture
def rounds(request):
    return map(random.Random, range(request.config.getoption("rounds")))


def some_text(draw):
    return "".join(draw.choices(LETTERS, k=draw.randint(1, 6)))


def damaged(text, draw):
    start = draw.randrange(len(text) + 1)
    return text[:start] + some_text(draw)[: draw.randrange(4)] + text[start + draw.randrange(3) :]


def read(cell, as_json=(), **keys):
    batch = pl.DataFrame({"article_id": ["1"], "topic": [cell]})
    spec = Predictions(path="-", **keys)
    [opened] = nested_columns.Opener(spec, "a.csv", "model").open(batch, as_json)
    rows = Reshaping(opened, spec, "a.csv", "model").pairs({})
    return rows.drop_nulls("topic").drop("article_id").rows()


def assert_pairs_or_a_clear_error(cell, **keys):
    try:
        assert all(isinstance(row[0], str) for row in read(cell, **keys))
    except InputError as error:
        assert str(error).startswith("a.csv")


def test_a_list_reads_back_as_python_or_json_wrote_it(rounds):
    for draw in rounds:
        scores = {some_text(draw): draw.random() for _ in range(draw.randint(1, 3))}
        objects = [{"label": topic, "score": score} for topic, score in scores.items()]
        value = draw.choice([list(scores), tuple(scores), scores, list(scores.items()), objects])
        text = draw.choice([repr, ascii, json.dumps])(value)
        is_bare = isinstance(value, list | tuple) and isinstance(value[0], str)
        expected = [(topic,) for topic in scores] if is_bare else list(scores.items())
        assert read(text, layout="list_text") == expected, text
        assert_pairs_or_a_clear_error(damaged(text, draw), layout="list_text")


def test_a_score_is_what_follows_the_last_separator(rounds):
    for draw in rounds:
        mark, topics = draw.choice([":", "(", "::", "\\"]), [f"t{some_text(draw)}t" for _ in "ab"]
        expected = [(topic, draw.uniform(-9, 9)) for topic in topics]
        text = "|".join(f"{topic}{mark}{score}" for topic, score in expected)
        assert read(text, separator="|", score_separator=mark) == expected, text
        assert_pairs_or_a_clear_error(damaged(text, draw), separator="|", score_separator=mark)


def test_a_path_finds_the_same_in_json_and_in_parquet(rounds):
    for draw in rounds:
        keys, leaves = draw.choices("abc", k=draw.randint(1, 4)), []
        in_a_list = [draw.random() < 0.5 for _ in keys]

        def build(depth, keys=keys, in_a_list=in_a_list, leaves=leaves, draw=draw):
            if depth == len(keys):
                leaves.append(some_text(draw))
                return leaves[-1]
            count = draw.randint(1, 2) if in_a_list[depth] else 1
            objects = [{keys[depth]: build(depth + 1), "other": "x"} for _ in range(count)]
            return objects if in_a_list[depth] else objects[0]

        value, path = build(0), ".".join(keys)
        expected = leaves if any(in_a_list) else leaves[0]
        assert paths.follow(value, path) == expected
        assert arrow_columns.follow(pa.array([value] * 2)[1:], path).to_pylist() == [expected]

        wrong = damaged(path, draw)
        found = arrow_columns.follow(pa.array([value]), wrong)
        try:
            in_json = paths.follow(value, wrong)
        except nested_texts.CellError:
            in_json = None
        assert found is None or found.to_pylist() == [in_json]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 1_000_000, "nested over 30 levels"),
        ("(" * 1_000_000, "nested over 30 levels"),
        ("['" + "\\'" * 500_000, "no Python or JSON list"),
        ("[" + " " * 16_000_000 + "]", "over 16,000,000 characters"),
    ],
    ids=["deep", "deep in Python", "open quotes", "long"],
)
def test_absurd_cells_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, layout="list_text")


def test_any_answer_gives_pairs_or_a_clear_error(rounds):
    """At the end of a path through lists and texts, with conditions and scores on the way."""
    for draw in rounds:

        def some_value(depth, draw=draw):
            kinds = ["text", "leaf", "list", "object", "object"] if depth < 4 else ["leaf"]
            match draw.choice(kinds):
                case "list":
                    return [some_value(depth + 1) for _ in range(draw.randrange(3))]
                case "object":
                    return {
                        key: some_value(depth + 1) for key in draw.sample(["a", "b", "label"], 2)
                    }
                case "text":
                    text = draw.choice([json.dumps, repr])(some_value(depth + 1))
                    return draw.choice([text, f"```json\n{text}\n```", damaged(text, draw)])
            return draw.choice([None, True, 1, 0.5, "", "x", some_text(draw)])

        def some_path(draw=draw):
            return ".".join(["topic", *draw.choices(["a", "b", "label"], k=draw.randrange(3))])

        keys = {"topic": some_path(), "layout": draw.choice(["long", "list_text"])}
        keys |= draw.choice([{}, {"score": some_path()}, {"ranked": True}, {"no_topic": "x"}])
        keys |= draw.choice([{}, *({key: {some_path(): "x"}} for key in ("where", "positive_if"))])
        assert_pairs_or_a_clear_error(json.dumps(some_value(0)), as_json=["topic"], **keys)
