"""Runs a trained tagger over the articles to tag, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tagscore.baselines.features import Sample, read_features
from tagscore.baselines.methods import Lesson, Tagger
from tagscore.configs.errors import InputError
from tagscore.inputs.discover.files import File, partition_folder
from tagscore.results.words import count
from tagscore.runtime.log import log
from tagscore.runtime.storage import write_batches

_BATCH_ARTICLES = 5_000


def check_features(path: str, files: list[File], sample: Sample, scratch: Path) -> int:
    """One pass before training, so that a fault shows early. Returns the articles to tag."""
    articles = trained_on = 0
    for file in files:
        for batch in read_features(file, scratch, sample.features.columns):
            articles += batch.height
            trained_on += int(batch["article_id"].is_in(sample.ids.implode()).sum())
    if not articles:
        raise InputError(f"--features: {path} has no rows. Check the path.")
    if trained_on:
        log.warning(
            f"Training and evaluation overlap in {trained_on:,} of the "
            f"{count(articles, 'article')} to tag, which flatters the baselines. "
            "Train on other articles."
        )
    return articles


def tag_archive(lesson: Lesson, tagger: Tagger, files: list[File], folder: Path) -> None:
    """Write pairs, partitioned like the files. An article without topics gets a null topic."""

    def pairs(file: File) -> Iterator[pl.DataFrame]:
        for features in read_features(file, folder.parent, lesson.sample.features.columns):
            for batch in features.iter_slices(_BATCH_ARTICLES):
                topics = tagger(lesson.encoder.transform(batch.drop("article_id")))
                yield batch.select("article_id", topic=topics).explode("topic", empty_as_null=True)

    for position, file in enumerate(files):
        target = folder / partition_folder(file.partition) / f"part-{position}.parquet"
        target.parent.mkdir(parents=True, exist_ok=True)
        write_batches(pairs(file), target)
