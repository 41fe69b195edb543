"""Training from start to end. The Prefect flow and the plain run both call this."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl
import yaml
from pydantic import PositiveInt, ValidationError

from tagscore.baselines.features import Sample, draw_sample, read_features
from tagscore.configs.errors import InputError, suggest
from tagscore.configs.load import explain, load_config
from tagscore.configs.section import Location, Section
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.listing import File, find_files, partition_folder
from tagscore.inputs.rows import write_batches
from tagscore.outputs.summary import Grid
from tagscore.results.words import count, number
from tagscore.runtime import storage
from tagscore.runtime.jobs import Runner
from tagscore.runtime.run import log

if TYPE_CHECKING:
    from tagscore.baselines.methods import Lesson, Tagger

_BATCH_ARTICLES = 5_000
_SAMPLE = 20_000


class Request(Section):
    train_features: Location
    train_truth: Location
    features: Location
    output: Location
    methods: list[str]
    sample: PositiveInt

    @classmethod
    def of(cls, methods: Sequence[str] | None, sample: int | None, **paths: Any) -> Self:
        if not find_spec("sklearn"):
            raise InputError("baselines needs scikit-learn. Install tagscore's extra `baselines`.")
        from tagscore.baselines.methods import METHODS

        names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods or METHODS))
        for name in set(names) - METHODS.keys():
            raise InputError(f'There is no method "{name}". {suggest(name, METHODS)}')
        try:
            return cls(methods=names, sample=_SAMPLE if sample is None else sample, **paths)
        except ValidationError as error:
            raise InputError("\n".join(map(explain, error.errors()))) from None


@dataclass(frozen=True)
class Trained:
    folders: dict[str, str]  # by method
    facts: str
    traits: Grid

    @property
    def config_lines(self) -> str:
        return yaml.safe_dump({"predictions": self.folders}, allow_unicode=True, width=10_000)


def run_baselines(request: Request, runner: Runner, estimator: Any = None) -> Trained:
    from tagscore.baselines.methods import prepare, require_few_topics, train

    step, folders = runner.step, {it: f"{request.output}/{it}" for it in request.methods}
    files = find_files("--features", request.features)[0]
    beside = None if storage.is_remote(request.output) else request.output
    if beside:
        os.makedirs(beside, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="_scratch-", dir=beside) as name:
        scratch = Path(name)
        log.info("Drawing the training sample")
        sample = step(
            draw_sample, request.train_features, request.train_truth, request.sample, scratch
        )
        require_few_topics(request.methods, len(sample.topics))
        tagged = step(check_features, request, files, sample, scratch)
        lesson = step(prepare, sample, estimator)
        for method in request.methods:
            log.info("Training %s", method)
            tagger = step(train, method, lesson)
            log.info("Tagging with %s", method)
            step(tag_archive, lesson, tagger, files, scratch / method)
        traits = step(describe_sample, sample, lesson.matrix.shape[1], scratch)
        for method, folder in folders.items():
            storage.remove(folder)
            storage.move_folder(scratch / method, folder)
    used = count(sample.drawn_from, "article")
    if len(sample.ids) < sample.drawn_from:
        used = f"a seeded sample of {len(sample.ids):,} of {used} (--sample changes its size)"
    return Trained(folders, f"Trained on {used}. Tagged {count(tagged, 'article')}.", traits)


def check_features(request: Request, files: list[File], sample: Sample, scratch: Path) -> int:
    """One pass before training, so that a fault shows early. Returns the articles to tag."""
    articles = trained_on = 0
    for file in files:
        for batch in read_features(file, scratch, sample.features.columns):
            articles += batch.height
            trained_on += int(batch["article_id"].is_in(sample.ids.implode()).sum())
    if not articles:
        raise InputError(f"--features: {request.features} has no rows. Check the path.")
    if trained_on:
        log.warning(
            f"Training and evaluation overlap in {trained_on:,} of the "
            f"{count(articles, 'article')} to tag, which flatters the baselines. "
            "Train on other articles."
        )
    return articles


def tag_archive(lesson: "Lesson", tagger: "Tagger", files: list[File], folder: Path) -> None:
    """An article without topics gets a row with a null topic."""

    def pairs(file: File) -> Iterator[pl.DataFrame]:
        for features in read_features(file, folder.parent, lesson.sample.features.columns):
            for batch in features.iter_slices(_BATCH_ARTICLES):
                topics = tagger(lesson.encoder.transform(batch.drop("article_id")))
                yield batch.select("article_id", topic=topics).explode("topic", empty_as_null=True)

    for position, file in enumerate(files):
        target = folder / partition_folder(file.partition) / f"part-{position}.parquet"
        target.parent.mkdir(parents=True, exist_ok=True)
        write_batches(pairs(file), target)


def describe_sample(sample: Sample, attributes: int, scratch: Path) -> Grid:
    """The traits come from the evaluating pipeline, which scores the sample against itself."""
    everyone = pl.select(row=pl.int_range(len(sample.ids), dtype=pl.UInt32))
    rows = pl.concat([sample.pairs, everyone], how="diagonal").rename({"row": "article_id"})
    rows.write_parquet(file := scratch / "sample.parquet")
    config = load_config(truth=file, predictions=file, output=scratch / "_traits", report=False)
    stored = run_pipeline(config, date.today(), Runner(None)).stored
    traits = stored.scan("traits").filter(source="truth").select("trait", "value").collect().rows()
    traits.insert(1, ("attributes", attributes))
    return Grid(["Training set", ""], [[trait, number(value)] for trait, value in traits])
