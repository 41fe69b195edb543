from pathlib import Path
from typing import get_args

import grimp
import pytest

import tagscore
from tagscore import evaluate
from tagscore.runtime.cache import Stage, code_of
from tagscore.runtime.jobs import CachedJob
from tests.support import save

PACKAGE = Path(tagscore.__file__).parent


def imported_by(*modules):
    """The package's files that those modules import, directly or not."""
    graph = grimp.build_graph("tagscore", cache_dir=None)
    names = set(modules).union(*map(graph.find_upstream_modules, modules))
    paths = (name.removeprefix("tagscore.").replace(".", "/") for name in names)
    return {f"{path}.py" for path in paths if (PACKAGE / f"{path}.py").exists()}


def test_a_key_covers_all_code_that_its_job_imports():
    jobs = CachedJob.__subclasses__()
    for stage in ("inputs", "shards", "states"):
        modules = [job.__module__ for job in jobs if job.stage == stage]
        assert modules
        assert imported_by(*modules) <= set(code_of(stage, PACKAGE))


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("sql/inputs/csv.sql", ["inputs", "shards", "states"]),
        ("elsewhere/moved.py", ["inputs", "shards", "states"]),
        ("shards/dealing.py", ["shards", "states"]),
        ("sql/states/ranks.sql", ["states"]),
        ("outputs/summary.py", []),
        ("starter/ids.py", []),
        ("cli/commands.py", []),
    ],
)
def test_a_change_redoes_only_the_entries_that_it_can_shape(file, stages, tmp_path):
    save({file: ""}, tmp_path)
    assert [stage for stage in get_args(Stage) if code_of(stage, tmp_path)] == stages


def test_another_version_recounts(archive, monkeypatch):
    evaluate(**archive)
    assert evaluate(**archive).runs["shards_reused"].item() == 1
    monkeypatch.setattr("tagscore.runtime.workspace.code_version", lambda stage: "another")
    assert evaluate(**archive).runs["shards_reused"].item() == 0


def test_state_that_no_config_uses_is_removed(archive, daily_shards):
    entries = Path(archive["output"], "state/entries")
    kept = archive | {"name": "kept", "traits": True}
    evaluate(**kept)
    evaluate(**archive)
    before = len(list(entries.iterdir()))
    evaluate(**archive, aliases={"t00": "t01"})
    assert len(list(entries.iterdir())) == before
    assert evaluate(**kept).runs["shards_reused"].item() == 3
