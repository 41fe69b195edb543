from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tagscore import evaluate
from tests.support import FIRST_DAY, HOSTILE, LONG_NAME, Tags


@pytest.fixture(scope="session")
def bad_night(tmp_path_factory):
    """A run for 10 March, on which `new`, otherwise the better model, left half untagged.

    On the desk "source 7", `new` always misses the topic t01.
    """
    tags = Tags.random(0, articles=3000, topics=20, days=10)
    random = np.random.default_rng(1)
    desks = [HOSTILE, *(f"source {number}" for number in range(1, 20))]
    tags.articles = tags.articles.with_columns(desk=pl.Series(random.choice(desks, 3000)))
    tags.truth[:, 1] |= (tags.articles["desk"] == "source 7").to_numpy()
    names = [HOSTILE, LONG_NAME, *(f"topic {number}" for number in range(2, 20))]
    topics = pl.DataFrame({"topic": tags.topics, "name": names})

    def model(noise):
        tags.scores = (0.25 + 0.5 * tags.truth + random.normal(0, noise, tags.truth.shape)).round(2)
        return tags.pairs(tags.scores > 0).with_columns(pl.col("score").clip(0, 1))

    old, new = model(0.18), model(0.12).join(tags.articles.drop("date"), on="article_id")
    last_day = FIRST_DAY + timedelta(days=9)
    is_lost = (pl.col("date") == last_day) & pl.col("article_id").str.contains(r"[02468]9$|-9$")
    is_blind = (pl.col("desk") == "source 7") & (
        pl.col("topic").is_in(["t01", "t02", "t03", "t04"])
    )
    new = new.with_columns(score=pl.when(is_lost | is_blind).then(0.01).otherwise("score"))
    return evaluate(
        **tags.tables | {"predictions": {"old": old, "new": new.drop("desk")}},
        topics=topics,
        slices=["desk"],
        dates={"recent": [1]},
        examples={"columns": ["desk"]},
        gates=[{"metric": "micro_f1", "slice": "recent", "slice_value": "last_1d", "min": 0.8}],
        as_of=last_day,
        output=tmp_path_factory.mktemp("bad_night"),
    )
