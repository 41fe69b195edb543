"""Synthetic articles with several topics each, and taggers of a chosen quality."""

from datetime import timedelta

import numpy as np
import polars as pl

from tests.support import FIRST_DAY, evaluate_quickly

TOPICS = pl.Series("topic", [f"t{number}" for number in range(10)])
PROMOTION = {"metric": "micro_f1", "against": "live", "min_gain": 0}


class Stories:
    """They lie in the order of their days. Each is published in that many `copies`."""

    def __init__(self, count=2000, days=20, copies=1, seed=0, share=0.3):
        self.random = np.random.default_rng(seed)
        self.is_true = self.random.random((count, len(TOPICS))) < share
        self.is_true[:, 0] |= ~self.is_true.any(axis=1)
        self.story = np.repeat(np.arange(count), copies)
        self.articles = pl.DataFrame(
            {
                "article_id": np.arange(len(self.story)),
                "story": self.story,
                "date": [FIRST_DAY + timedelta(int(each) * days // count) for each in self.story],
            }
        )
        self.truth = self._pairs(self.is_true)

    def _pairs(self, tags):
        rows, columns = np.nonzero(tags[self.story])
        return pl.DataFrame({"article_id": rows, "topic": TOPICS.gather(columns)})

    def tagger(self, recall, false_rate=0.05):
        """It writes no row for an article that it gives no tag."""
        chance = np.where(self.is_true, recall, false_rate)
        return self._pairs(self.random.random(chance.shape) < chance)

    def without_days(self, pairs, first, last):
        """Counted from 0."""
        is_lost = pl.col("date").is_between(
            FIRST_DAY + timedelta(first), FIRST_DAY + timedelta(last)
        )
        return pairs.join(self.articles.filter(is_lost), on="article_id", how="anti")

    def compare(self, live, candidate, **settings):
        inputs = {"truth": self.truth, "articles": self.articles, "shifts": False}
        models = {"live": live, "candidate": candidate}
        return evaluate_quickly(predictions=models, **inputs | settings)


def overall(report, metric="micro_f1"):
    """The one comparison on all articles."""
    return report.comparisons.filter(slice="all", metric=metric).row(named=True)
