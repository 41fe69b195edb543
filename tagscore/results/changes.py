"""Which partitions changed since the last run, so that corrections are not mistaken for drift."""

from collections import defaultdict

import polars as pl

from tagscore.configs.model import ALL
from tagscore.inputs.inputs import Inputs
from tagscore.inputs.listing import partition_name
from tagscore.inputs.rows import Part
from tagscore.outputs.store import last_run
from tagscore.runtime.cache import digest
from tagscore.runtime.run import Run


def describe_inputs(run: Run, inputs: Inputs) -> pl.DataFrame:
    partitions: dict[tuple[str, str], list[Part]] = defaultdict(list)
    for name, source in inputs.sources.items():
        for part in source.parts:
            partitions[name, partition_name(part.partition) or ALL].append(part)
    before = {}
    if last := last_run(run):
        known = last.scan("inputs").filter(pl.col("files") > 0).collect()
        before = {(it["source"], it["partition"]): it["fingerprint"] for it in known.to_dicts()}

    rows = []
    for key in sorted(partitions.keys() | before.keys()):
        parts = partitions.get(key, [])
        stamps = [(part.shown, inputs.sources[key[0]].stamps[part.shown]) for part in parts]
        fingerprint = digest(stamps) if parts else None
        change = "removed" if not parts else "rewritten" if key in before else "added"
        changed = fingerprint != before.get(key)
        size = sum(part.rows for part in parts)
        rows.append((*key, len(parts), size, changed, change if changed else None, fingerprint))
    names = ["source", "partition", "files", "rows", "changed", "change", "fingerprint"]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None)
