from collections import Counter

import numpy as np
import pytest

from tests.support import Tags, evaluate_quickly


@pytest.mark.parametrize("seed", range(3))
def test_traits_follow_their_definitions(seed, tmp_path, daily_shards):
    tags = Tags.random(seed, topics=8)
    report = evaluate_quickly(**tags.write(tmp_path), topics=tags.topics, traits=True)
    for source, y in (("truth", tags.truth), ("model", tags.scores >= 0.5)):
        counts, sets = y.sum(0), Counter(map(tuple, y))
        irlbl = counts.max() / np.where(counts, counts, np.nan)
        used = irlbl[counts > 0]
        own = [irlbl[row] if row.any() else np.ones(1) for row in y]
        scumble = np.array(
            [1 - values.prod() ** (1 / len(values)) / values.mean() for values in own]
        )
        traits = dict(report.traits.filter(source=source).select("trait", "value").rows())
        assert traits == pytest.approx(
            {
                "articles": 60,
                "topics": 8,
                "empty_articles": (~y.any(1)).sum(),
                "cardinality": y.sum(1).mean(),
                "density": y.mean(),
                "labelsets": len(sets),
                "single_labelsets": list(sets.values()).count(1),
                "max_labelset_frequency": max(sets.values()),
                "mean_ir": used.mean(),
                "max_ir": used.max(),
                "cvir": used.std(ddof=1) / used.mean(),
                "scumble": scumble.mean(),
                "scumble_cv": scumble.std(ddof=1) / scumble.mean(),
            }
        )
        by_topic = report.topic_traits.filter(source=source).sort("topic")["scumble"].to_list()
        assert by_topic == pytest.approx(
            [scumble[has].mean() if has.any() else None for has in y.T]
        )
