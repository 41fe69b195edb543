"""Which partitions changed since the last run, so that corrections are not mistaken for drift."""

from collections import defaultdict

import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.discover.files import partition_name
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.rows import SourceFile
from tagscore.results.columns import FLAG, TEXT, WHOLE
from tagscore.results.history import History, PastRun
from tagscore.results.table import Table
from tagscore.runtime.cache import digest


def _describe_inputs(inputs: Inputs, history: History) -> pl.DataFrame:
    partitions: dict[tuple[str, str], list[SourceFile]] = defaultdict(list)
    for name, source in inputs.sources.items():
        for file in source.files:
            partitions[name, partition_name(file.partition) or ALL].append(file)
    before = history.read_last_started(_fingerprints) or {}

    rows = []
    for name, partition in sorted(partitions.keys() | before.keys()):
        files = partitions[name, partition]
        stamps = [(file.path, inputs.sources[name].versions[file.path]) for file in files]
        fingerprint = digest(stamps) if files else None
        change = _name_the_change(before.get((name, partition)), fingerprint)
        rows.append(
            {
                "source": name,
                "partition": partition,
                "files": len(files),
                "rows": sum(file.rows for file in files),
                "changed": change is not None,
                "change": change,
                "fingerprint": fingerprint,
            }
        )
    return pl.DataFrame(rows, infer_schema_length=None)


def _fingerprints(past: PastRun) -> dict[tuple[str, str], str]:
    """By source and partition."""
    known = past.scan("inputs").filter(pl.col("files") > 0)
    rows = known.select("source", "partition", "fingerprint").collect().rows()
    return {(source, partition): fingerprint for source, partition, fingerprint in rows}


def _name_the_change(before: str | None, now: str | None) -> str | None:
    if now == before:
        return None
    if now is None:
        return "removed"
    return "added" if before is None else "rewritten"


INPUTS = Table(
    name="inputs",
    key={
        "source": (TEXT, "`truth`, `articles` or a model."),
        "partition": (TEXT, "Like `date=2026-03-01`; `all` for files outside partitions."),
    },
    values={
        "files": (WHOLE, "0 if the partition was removed."),
        "rows": (WHOLE, "As pairs, after lists and wide tables are unpacked."),
        "changed": (FLAG, "Whether it differs from the last run of the same name."),
        "change": (TEXT, "`added`, `rewritten`, `removed` or null."),
        "fingerprint": (TEXT, "Changes whenever its files do."),
    },
    reads=(Inputs, History),
    derive=_describe_inputs,
)
