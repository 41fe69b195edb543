"""Scratch space, which is removed when a run ends, or by the next run if this one is killed."""

import fcntl
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from tagscore.runtime import storage
from tagscore.runtime.log import log
from tagscore.runtime.run import TIME_FORMAT, is_abandoned


@contextmanager
def locked_scratch(output: Path) -> Iterator[Path]:
    """A folder in a local output, on which runs take turns. A killed process loses its lock."""
    output.mkdir(parents=True, exist_ok=True)
    with (output / ".lock").open("w") as lock:
        if not _try_lock(lock):
            log.warning("Waiting for another run on %s", output)
        while not _try_lock(lock):  # a call that blocks would not hear Ctrl-C
            time.sleep(0.2)
        scratch = output / "state" / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def temporary_scratch() -> Iterator[Path]:
    """A locked folder under TMPDIR. One that is in use but unlocked is a killed run's."""
    prefix = f"tagscore-scratch-{os.getuid()}-"
    for mark in Path(tempfile.gettempdir()).glob(f"{prefix}*/in-use"):
        with mark.open() as lock:
            if _try_lock(lock):
                shutil.rmtree(mark.parent, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix) as name, Path(name, "new").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        Path(name, "new").rename(Path(name, "in-use"))
        yield Path(name)


@contextmanager
def remote_scratch(output: str) -> Iterator[str]:
    """A folder in a remote output, which a cluster's workers reach too."""
    folder = f"{output}/state/scratch/{datetime.now(UTC):{TIME_FORMAT}}-{uuid.uuid4().hex}"
    try:
        yield folder
    finally:
        storage.remove(folder)


def remove_abandoned_scratch(output: str) -> None:
    """Remove what killed runs left in a remote output."""
    for name in storage.children(f"{output}/state/scratch"):
        if is_abandoned(name):
            storage.remove(f"{output}/state/scratch/{name}")


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
