"""Time and peak memory of whole processes."""

import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import polars as pl
import yaml
from pydantic import ByteSize, TypeAdapter

from tagscore.configs.model import name_models

DATA = Path(__file__).parent / "data"
COUNTS_ONLY = {"examples": False, "confusions": False, "report": False}
COMMAND = Path(sys.executable).with_name("tagscore")
_USUAL = {"truth": "truth", "predictions": "predictions", "memory": "1GB"}


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float  # resident, at the peak
    answer: str  # tp, fp, fn and exactly right articles
    budget: float = math.inf  # in megabytes; a peer has none


def require_within_budget(results: Iterable[tuple[str, Result]]) -> None:
    """Fail, naming each case that has a result over its budget."""
    over = {case for case, result in results if result.megabytes > result.budget}
    if over:
        sys.exit(f"Over budget: {'; '.join(sorted(over))}")


def apart(function: Callable[..., None], *arguments: Any) -> None:
    """Make data in another process, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(function, *arguments).result()


def measure(*command: str | Path) -> Result:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return Result(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, printed.strip())


def peer(name: str, folder: Path) -> Result:
    return measure(sys.executable, Path(__file__).with_name("peers.py"), name, folder)


def write_config(folder: Path, **settings: Any) -> Path:
    config = folder / "benchmark.yaml"
    config.write_text(yaml.safe_dump(_USUAL | settings, sort_keys=False))
    return config


def tagscore(
    folder: Path,
    *,
    fresh: bool = True,
    prefect: bool = False,
    as_of: date | None = None,
    **settings: Any,
) -> Result:
    settings = _USUAL | settings
    config, output = write_config(folder, **settings), folder / "reports"
    if fresh:
        shutil.rmtree(output, ignore_errors=True)
    flags = [f"--as-of={as_of or date.today()}", *([] if prefect else ["--no-prefect"])]
    result = measure(COMMAND, "evaluate", config, *flags)
    first_model = next(iter(name_models(settings["predictions"])))
    whole = {"slice": "all", "model": first_model}
    counts = pl.scan_parquet(output / "latest/topic_metrics.parquet").filter(**whole)
    metrics = pl.read_parquet(output / "latest/metrics.parquet").filter(**whole)
    exact = metrics.filter(metric="subset_accuracy").select(pl.col("value") * pl.col("articles"))
    answer = [*counts.select("tp", "fp", "fn").sum().collect().row(0), round(exact.item())]
    budget = TypeAdapter(ByteSize).validate_python(settings["memory"]).to("MB")
    return Result(result.seconds, result.megabytes, " ".join(map(str, answer)), budget)
