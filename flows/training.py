"""Training from start to end. The Prefect flow and the plain run both call this."""

import os
import tempfile
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from tagscore.baselines.features import Sample, draw_sample
from tagscore.baselines.request import Request, Trained
from tagscore.configs.load import load_config
from tagscore.configs.model import TRUTH
from tagscore.flows.pipeline import run_pipeline
from tagscore.inputs.discover.listing import find_files
from tagscore.object_stores import is_remote
from tagscore.outputs.summary.parts import Grid
from tagscore.results.words import count, number
from tagscore.runtime import storage
from tagscore.runtime.jobs import Runner
from tagscore.runtime.log import log
from tagscore.runtime.storage import write_batches


def run_baselines(request: Request, runner: Runner, estimator: Any = None) -> Trained:
    # These need scikit-learn, which the request has checked for.
    from tagscore.baselines.methods import prepare, require_few_topics, train
    from tagscore.baselines.tagging import check_features, tag_archive

    step = runner.step
    folders = {method: f"{request.output}/{method}" for method in request.methods}
    files = find_files("--features", request.features).ready
    beside = None if is_remote(request.output) else request.output
    if beside:
        os.makedirs(beside, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="_scratch-", dir=beside) as name:
        scratch = Path(name)
        log.info("Drawing the training sample")
        sample = step(
            draw_sample, request.train_features, request.train_truth, request.sample, scratch
        )
        require_few_topics(request.methods, len(sample.topics))
        tagged = step(check_features, request.features, files, sample, scratch)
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


def describe_sample(sample: Sample, attributes: int, scratch: Path) -> Grid:
    """The traits come from the evaluating pipeline, with the sample as its truth."""
    everyone = pl.select(row=pl.int_range(len(sample.ids), dtype=pl.UInt32))
    rows = pl.concat([sample.pairs, everyone], how="diagonal").rename({"row": "article_id"})
    file = scratch / "sample.parquet"
    write_batches([rows], file)
    config = load_config(truth=file, output=scratch / "_traits", report=False)
    stored = run_pipeline(config, date.today(), Runner(None)).stored
    traits = stored.scan("traits").filter(source=TRUTH).select("trait", "value").collect().rows()
    traits.insert(1, ("attributes", attributes))
    return Grid(["Training set", ""], [[trait, number(value)] for trait, value in traits])
