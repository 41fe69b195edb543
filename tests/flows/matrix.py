"""What a run on a `Newsroom` must give, worked out on the dense matrices."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

from tests.flows.newsroom import PAIRS, TOPICS


class Matrix:
    """Every listed article, with its true topics and its scores. No score is -1."""

    def __init__(self, room):
        self.room, self.dates = room, room.settings["dates"]
        self.last_day = room.as_of - timedelta(days=self.dates.get("truth_lag_days", 0))
        self.articles = pl.concat(room.files["articles"].values())
        self.weights = np.ones(self.articles.height)
        if "weight" in room.settings["articles"]:
            self.weights = self.articles["w"].to_numpy()

        shape = self.articles.height, len(TOPICS)
        self.truth, self.scores = np.zeros(shape, bool), np.full(shape, -1.0)
        self.is_labelled, self.is_answered = np.zeros((2, self.articles.height), bool)
        rows = {article: row for row, article in enumerate(self.articles["article_id"])}
        self.spec, self.votes, self.raters = room.settings["truth"], {}, defaultdict(set)
        for source in PAIRS:
            for pair in pl.concat(room.files[source].values()).to_dicts():
                self.enter(source, pair, rows[pair["article_id"]])
        self.listed = np.full(shape, self.spec.get("unlisted") != "unknown")
        self.count_votes()

    def count_votes(self):
        is_masked = self.spec.get("unlisted") == "unknown"
        for cell, by_rater in self.votes.items():
            yes, raters = (
                sum(by_rater.values()),
                len(by_rater if is_masked else self.raters[cell[0]]),
            )
            self.truth[cell] = 2 * yes > raters
            self.listed[cell] |= 2 * yes != raters

    def enter(self, source, pair, row):
        topic = self.room.settings.get("aliases", {}).get(pair["topic"], pair["topic"])
        cell, day = (row, TOPICS.index(topic)), self.articles["date"][row]
        self.is_labelled[row] |= source == "truth"
        self.is_answered[row] |= source == "predictions"
        if source == "truth":
            rater = pair["who"] if "rater" in self.spec else None
            answer = pair["said"] if "positive_if" in self.spec else "y"
            if answer:
                self.raters[row].add(rater)
            if answer and self.exists(topic, day):
                votes = self.votes.setdefault(cell, {})
                votes[rater] = votes.get(rater, False) or answer == "y"
        elif self.exists(topic, day):
            self.scores[cell] = max(self.scores[cell], pair["score"])

    def exists(self, topic, day):
        """A topic lives from the first day of any of its names to the last."""
        aliases = self.room.settings.get("aliases", {})
        lifespans = self.room.taxonomy.select("topic", "since", "until").rows()
        spans = [span for name, *span in lifespans if aliases.get(name, name) == topic]
        has_begun = any((since or day) <= day for since, _ in spans)
        return has_begun and any(day <= (until or day) for _, until in spans)

    def between(self, first, last):
        return self.articles["date"].is_between(first or date.min, last or date.max).to_numpy()

    def period(self, model):
        return self.between(model.get("since"), model.get("until"))

    def judged(self, *models):
        """The articles that all of those models are judged on."""
        inside = self.between(self.dates.get("since"), self.last_day)
        if self.room.settings.get("population") == "truth":
            inside = inside & self.is_labelled
        if self.room.settings.get("unanswered") == "skip":
            is_due = self.period(self.room.old) | self.period(self.room.new)
            inside = inside & (self.is_answered | ~is_due)
        for model in models:
            inside = inside & self.period(model)
        return inside

    @property
    def has_articles(self):
        return (self.judged(self.room.old) | self.judged(self.room.new)).any()

    def slices(self):
        judged, desk = self.judged(self.room.old), self.articles["desk"].to_numpy()
        slices = {"all": judged} | {name: judged & (desk == name) for name in set(desk)}
        for days in self.dates["recent"]:
            recent = judged & self.between(self.last_day - timedelta(days=days - 1), None)
            slices[f"last_{days}d"] = recent
            slices |= {f"last_{days}d/{name}": recent & (desk == name) for name in set(desk)}
        return {name: inside for name, inside in slices.items() if inside.any()}

    def assert_equals(self, report):
        """For truth, the model `old`, and the articles that it shares with `new`."""
        labelsets = report.traits.filter(source="truth", trait="labelsets")["value"].item()
        assert labelsets == len(set(map(tuple, self.truth[self.judged()])))
        shared = self.judged(self.room.old, self.room.new).sum()
        assert set(report.comparisons.filter(slice="all")["articles"]) == {shared} - {0}

        slices = self.slices()
        assert set(report.metrics.filter(model="old")["slice_value"]) == set(slices)
        for name, inside in slices.items():
            self.assert_slice_equals(report, name, inside)
        if "all" in slices:
            self.assert_area_equals(report, slices["all"])
        self.assert_timeline_equals(report)

    def assert_timeline_equals(self, report):
        old, tags = self.room.old, (self.scores >= 0.5).sum(1)
        watched = self.between(self.dates.get("since"), self.room.as_of)
        watched = watched & self.period(old)
        rows = report.timeline.filter(pl.col("articles") > 0, model="old", period="day")
        for metric, inside, values, weights in (
            ("true_cardinality", self.judged(old), self.truth.sum(1), self.weights),
            ("predicted_cardinality", watched, tags, np.ones(len(tags))),
        ):
            expected = {}
            for day in set(self.articles["date"].filter(inside)):
                w = weights * (inside & self.between(day, day))
                has_value = (w @ self.listed).any() if metric == "true_cardinality" else w.any()
                expected[day] = pytest.approx(w @ values / w.sum()) if has_value else None
            assert dict(rows.filter(metric=metric).select("first_day", "value").rows()) == expected

    def assert_slice_equals(self, report, name, inside):
        true, predicted, w = self.truth[inside], self.scores[inside] >= 0.5, self.weights[inside]
        listed = self.listed[inside]
        predicted &= listed
        counts = report.topic_metrics.filter(model="old", slice_value=name)
        for kind, cells in {
            "tp": true & predicted,
            "fp": ~true & predicted,
            "fn": true & ~predicted,
        }.items():
            for column, sums in ((kind, cells.sum(0)), (f"estimated_{kind}", w @ cells)):
                found = dict(counts.filter(pl.col(column) > 0).select("topic", column).rows())
                expected = {topic: each for topic, each in zip(TOPICS, sums, strict=True) if each}
                assert found == pytest.approx(expected)
        exact = report.metrics.filter(model="old", slice_value=name, metric="subset_accuracy")
        w = w * listed.any(1)
        share = pytest.approx(w @ (true == predicted).all(1) / w.sum()) if w.any() else None
        assert exact.select("articles", "value").row(0) == (inside.sum(), share)

    def assert_area_equals(self, report, inside):
        """A topic of the run that the matrix lacks is neither true nor scored anywhere."""
        in_run = report.topic_metrics.filter(model="old", slice="all")["topic"]
        columns = [TOPICS.index(topic) if topic in TOPICS else -1 for topic in in_run]
        true = np.pad(self.truth[inside], [(0, 0), (0, 1)])
        scores = np.pad(self.scores[inside], [(0, 0), (0, 1)], constant_values=-1)
        times = np.bincount(np.array(columns, int) % (len(TOPICS) + 1), minlength=len(TOPICS) + 1)
        if self.spec.get("unlisted") == "unknown":
            times = np.pad(self.listed[inside], [(0, 0), (0, 1)])
        w = self.weights[inside, None] * times
        if (w * true).any():
            area = average_precision_score(true.ravel(), scores.ravel(), sample_weight=w.ravel())
            assert report.value("micro_average_precision", "old") == pytest.approx(area)
