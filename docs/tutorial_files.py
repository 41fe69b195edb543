"""Writes the tutorial's two synthetic exports into the current folder."""

import csv
import json
import random
from datetime import date, timedelta

DESKS = {
    "sport": ["football", "tennis", "golf"],
    "business": ["markets", "jobs", "housing"],
    "culture": ["film", "music", "books"],
}
DAYS = [date(2026, 2, 1) + timedelta(days=number) for number in range(37)]
STORIES_A_DAY = 300

chance = random.Random(0)


def score(is_true: bool) -> float:
    """A timid tagger, whose best threshold is below 0.5."""
    value = chance.gauss(0.62, 0.15) if is_true else chance.gauss(0.15, 0.12)
    return round(min(0.99, max(0.01, value)), 2)


with open("checked.csv", "w", newline="") as truth, open("tagger.jsonl", "w") as predictions:
    rows = csv.writer(truth)
    rows.writerow(["story_id", "published", "desk", "language", "tags"])
    for day in DAYS:
        for number in range(STORIES_A_DAY):
            story, desk = f"{day:%m%d}-{number}", chance.choice(list(DESKS))
            language = chance.choice(["English", "English", "German"])
            tags = chance.sample(DESKS[desk], chance.choice([1, 1, 2]))
            scores = {topic: score(topic in tags) for topic in DESKS[desk]}
            if day == DAYS[-1] and language == "German":  # the fault that the tutorial finds
                scores.pop("football", None)
            rows.writerow([story, day, desk, language, "|".join(tags)])
            print(json.dumps({"id": story, "scores": scores}), file=predictions)
