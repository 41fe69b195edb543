"""`tagscore details`: the articles and cells behind a run's numbers, as folders of Parquet."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagscore.configs.errors import InputError
from tagscore.configs.model import ARTICLES, Config, config_key
from tagscore.configs.section import locate
from tagscore.drilldown.article_texts import with_texts
from tagscore.drilldown.one_pass import Exported, Inquiry, export_rows
from tagscore.inputs.attributes import files_with_columns
from tagscore.inputs.columns import distinct_names
from tagscore.inputs.inputs import Inputs, find_inputs
from tagscore.inputs.rows import ATTRIBUTE, DAY, WEIGHT
from tagscore.object_stores import is_remote
from tagscore.outputs.details import COMPARED, TABLES, put_in_place, require_own_folder
from tagscore.runtime import scratch, storage
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace

_COUNTS = ("tp", "fp", "fn")
_OWN_COLUMNS = ("model", "article_id", *_COUNTS, DAY, WEIGHT)


class Written(NamedTuple):
    folder: str
    articles: int


def write_details(inquiry: Inquiry, to: str) -> Written:
    inquiry.require_truth()
    folder = _without_links(locate("--to", to))
    _require_a_place_apart(folder, inquiry.config)
    require_own_folder(folder)
    with _room_beside(folder) as room, inquiry.workspace(room) as workspace:
        draft, exported = workspace.retrying(lambda: _write_draft(workspace, inquiry))
        put_in_place(draft, folder)
    for caution in exported.cautions:
        log.warning("%s", caution)
    return Written(folder, exported.totals.articles)


def _without_links(path: str) -> str:
    return path if is_remote(path) else os.path.realpath(path)


def _require_a_place_apart(folder: str, config: Config) -> None:
    if folder == os.getcwd():
        raise InputError("--to: the working directory cannot be replaced. Name a folder in it.")
    places = {config_key(name): spec.path for name, spec in config.sources.items() if spec.path}
    places |= {f"output/{name}": f"{config.output}/{name}" for name in ("runs", "state", "latest")}
    for key, path in places.items():
        root = re.split(r"/[^/]*[*?[]", path)[0] if "**" in path else path
        if f"{folder}/".startswith(f"{_without_links(root)}/"):
            raise InputError(f"{folder} lies in {key}, and would be read with it. Name another.")


@contextmanager
def _room_beside(folder: str) -> Iterator[Path]:
    """On the same disk, so that one rename finishes it. The next run clears a killed one's."""
    if is_remote(folder):
        with scratch.temporary_scratch() as room:
            yield room
        return
    room = Path(folder).with_name(f".{Path(folder).name}.tagscore-details-scratch")
    try:
        yield room
    finally:
        shutil.rmtree(room, ignore_errors=True)


def _write_draft(workspace: Workspace, inquiry: Inquiry) -> tuple[Path, Exported]:
    config, draft = inquiry.config, Path(workspace.new_shared_path())
    inputs = find_inputs(workspace, inquiry.for_counting, inquiry.run.as_of)
    of_slices = _slice_columns(config, inputs)
    shown = config.examples.columns if config.examples else []
    texts = [name for name in dict.fromkeys(shown) if ATTRIBUTE + name not in of_slices]
    text_files = files_with_columns(inputs.sources[ARTICLES], texts) if texts else []
    exported = export_rows(workspace, inquiry, inputs, "tags")

    for table in TABLES:
        (draft / table).mkdir(parents=True)
    batches = _article_rows(exported, list(of_slices))
    if text_files:
        batches = with_texts(batches, text_files, workspace)
    names = distinct_names({ATTRIBUTE + name: name for name in texts} | of_slices, _OWN_COLUMNS)
    renamed = (rows.rename(names) for rows in batches)
    storage.write_batches(renamed, draft / "articles/part-0.parquet", compression="zstd")
    for number, file in enumerate(exported.all_cells):
        file.rename(draft / f"cells/part-{number}.parquet")
    compared = pl.Series("model", config.compared_models, pl.String).to_frame()
    compared.with_columns(compared_to=pl.lit(config.reference)).write_parquet(draft / COMPARED)
    return draft, exported


def _slice_columns(config: Config, inputs: Inputs) -> dict[str, str]:
    """The name of each attribute of the slices. The window `recent` is none."""
    read = inputs.attributes
    columns = (column for columns in config.slices for column in columns)
    names = {ATTRIBUTE + column.key: column.name for column in columns}
    return {attribute: name for attribute, name in names.items() if attribute in read}


def _article_rows(exported: Exported, attributes: list[str]) -> Iterator[pl.DataFrame]:
    files = [(model, file) for model, of_model in exported.articles.items() for file in of_model]
    for done, (model, file) in enumerate(files):
        log.info("Writing the articles", extra={"progress": (done, len(files))})
        for batch in storage.read_batches(file):
            rows = batch.with_columns(pl.col(_COUNTS).cast(pl.Int64), model=pl.lit(model))
            yield rows.select(*_OWN_COLUMNS, *attributes)
