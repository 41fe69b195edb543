import pytest

from tagscore import InputError
from tagscore.inputs.discover.command_line import models_of, only_path


@pytest.mark.parametrize(
    ("given", "models"),
    [
        (["runs/date=2026-03-01"], "runs/date=2026-03-01"),
        (["v=1"], "v=1"),
        (["v=*"], "v=*"),
        (["old=a", "new=s3://b/k=v"], {"old": "a", "new": "s3://b/k=v"}),
        (
            ["a/v7.1/", "v8.csv.gz", "v9/*.csv"],
            {"v7.1": "a/v7.1/", "v8": "v8.csv.gz", "v9": "v9/*.csv"},
        ),
    ],
)
def test_models_are_named_and_a_path_that_exists_is_not_split(given, models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v=1").mkdir()
    assert models_of(given) == models


def test_no_path_is_dropped():
    with pytest.raises(InputError, match='two models "scores"'):
        models_of(["v7/scores", "v8/scores"])
    with pytest.raises(InputError, match="--truth is given several paths"):
        only_path("--truth", ["a", "b"])
