"""`tagscore explain`: the kinds of article on which a model is weak, or loses to the reference."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from tagscore.configs.errors import InputError
from tagscore.drilldown.columns import Searched, choose_columns
from tagscore.drilldown.explanation import Explanation, Subject, describe
from tagscore.drilldown.one_pass import Exported, Inquiry, export_rows
from tagscore.drilldown.search import COUNTS, Batch, Influence, Outcome, Search
from tagscore.inputs.attributes import add_slice_column
from tagscore.inputs.days import Days
from tagscore.inputs.inputs import find_inputs
from tagscore.inputs.rows import CLUSTER, DAY, WEIGHT
from tagscore.metrics.metric import fn, fp, tp
from tagscore.runtime import scratch, storage
from tagscore.runtime.log import log
from tagscore.runtime.workspace import Workspace

FALSE_ALARMS = 0.05  # the chance that any group is named where there is none


def explain_models(inquiry: Inquiry, columns: Sequence[str]) -> Explanation:
    """Searches those columns of `articles`, or without any, all."""
    inquiry.require_truth()
    if inquiry.config.articles is None:
        raise InputError(
            "This searches the columns of `articles`, which is not set. Give its path."
        )
    with scratch.temporary_scratch() as folder, inquiry.workspace(folder) as workspace:
        return workspace.retrying(lambda: _explain(workspace, inquiry, columns))


def _explain(workspace: Workspace, inquiry: Inquiry, columns: Sequence[str]) -> Explanation:
    config = inquiry.for_counting
    inputs = find_inputs(workspace, config, inquiry.run.as_of)
    choice = workspace.runner.step(choose_columns, config, inputs, columns, workspace.budget)
    if not choice.searched:
        reasons = ", ".join(f"{name} ({why})" for name, why in choice.passed_over.items())
        raise InputError(
            f"`articles` has no column to search{f': {reasons}' if reasons else ''}. Add some that "
            "say what kind each article is, such as its desk or its length."
        )
    for searched in choice.searched:
        add_slice_column(config, inputs.sources, searched.column)
    exported = export_rows(workspace, inquiry, inputs, cells=None)

    subjects = [
        Subject(model, config.reference)
        for model in config.compared_models
        if not exported.doubts.about(model, config.reference)
    ]
    subjects += [Subject(model, None) for model in config.predictions]
    results: dict[Subject, Outcome] = {}
    for done, subject in enumerate(subjects):
        log.info("Searching", extra={"progress": (done, len(subjects))})
        days = inputs.calendar.judged_for(*filter(None, subject))
        articles = _Articles(workspace, exported, choice.searched, subject, days)
        read = articles.store(is_clustered=config.cluster is not None)
        is_paired = subject.compared_to is not None
        search = Search(choice.searched, read, is_paired, FALSE_ALARMS / len(subjects))
        # Where a model loses, it need not be called weak as well.
        losses = results.get(Subject(subject.model, config.reference))
        results[subject] = search.run(
            [step for step in losses.steps if not step.goes_inside] if losses else []
        )
    return describe(inquiry, inputs.calendar.judged, choice, exported, results)


@dataclass(frozen=True)
class _Articles:
    """Those of one search, as small numbers that are quick to read again and again."""

    workspace: Workspace
    exported: Exported
    searched: list[Searched]
    subject: Subject
    days: Days

    def store(self, is_clustered: bool) -> Callable[[], Iterable[Batch]]:
        """Returns what reads them."""
        file = Path(self.workspace.new_shared_path())
        if not storage.write_batches(self._coded(), file, use_dictionary=False):
            return list
        if not is_clustered:
            return partial(self._read, file, likeness=0)
        with_copies = Path(self.workspace.new_shared_path())
        counts = sum(batch.weight @ batch.counts for batch in self._read(file, likeness=0))
        with self.workspace.database() as database, database.using(articles=[file]):
            database.write("drilldown/copies", with_copies)
            found = database.read(
                "drilldown/likeness", **Influence.among(np.array(counts))._asdict()
            )
        return partial(self._read, with_copies, likeness=float(np.clip(found.item(), 0, 1)))

    def _coded(self) -> Iterator[pl.DataFrame]:
        """Weights are scaled to a mean of 1, and an article without any is left out."""
        model, totals = self.subject.model, self.exported.totals
        is_paired = self.subject.compared_to is not None
        reference = {name: pl.col(f"reference_{name}") * is_paired for name in ("tp", "fp", "fn")}
        for file in self.exported.articles[model]:
            for rows in storage.read_batches(file, but="article_id"):
                rows = rows.filter(self.days.include(rows[DAY]), pl.col(WEIGHT) > 0)
                if rows.is_empty():
                    continue
                codes = [each.codes(rows.get_column(each.attribute)) for each in self.searched]
                yield rows.select(
                    CLUSTER,
                    *(column.alias(str(place)) for place, column in enumerate(codes)),
                    weight=pl.col(WEIGHT) * (totals.articles_of(model) / totals.weight_of(model)),
                    true_tags=(tp + fn).clip(1),
                    hits=2 * tp,
                    tags=2 * tp + fp + fn,
                    reference_hits=2 * reference["tp"],
                    reference_tags=2 * reference["tp"] + reference["fp"] + reference["fn"],
                ).cast(dict.fromkeys(COUNTS, pl.Int64))

    def _read(self, file: Path, likeness: float) -> Iterator[Batch]:
        for rows in storage.read_batches(file):
            copies = rows["copies"].to_numpy() if likeness else np.ones(rows.height)
            yield Batch(
                codes=rows.select(map(str, range(len(self.searched)))).to_numpy(),
                counts=rows.select(COUNTS).cast(pl.Float64).to_numpy(),
                weight=rows[WEIGHT].to_numpy(),
                true_tags=rows["true_tags"].cast(pl.Float64).to_numpy(),
                inflation=1 + likeness * (copies - 1),
            )
