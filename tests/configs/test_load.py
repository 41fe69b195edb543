import pytest

from tagscore import InputError
from tagscore.configs.load import load_config


def load(folder, text, **overrides):
    (folder / "news.yaml").write_text(f"truth: tags\npredictions: {{path: v1, topic: t}}\n{text}")
    return load_config(folder / "news.yaml", **overrides)


def test_paths_are_relative_to_the_file_and_topics_stay_text(tmp_path):
    config = load(tmp_path, "topics: [no, 007, 1.10]")
    assert (config.name, config.truth.path) == ("news", str(tmp_path / "tags"))
    assert config.topics.listed == ["no", "007", "1.10"]


def test_an_overriding_path_keeps_the_column_names(tmp_path):
    model = load(tmp_path, "", predictions="/v2").predictions["model"]
    assert (model.path, model.topic) == ("/v2", "t")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slice: [desk]", 'unknown key "slice". Did you mean "slices"'),
        ("truth: again", '"truth" is repeated'),
        ("beta: -1", "beta: should be greater than 0"),
        ("aliases: {a: b, b: a}", "go round"),
        ("slices: [all]", "is taken"),
        ("compare_to: v9", 'there is no "v9"'),
        ("gates: [{metric: micro_f1}]", "gates.1: needs a bound"),
        ("schedule: {timezone: Mars/Base}", "schedule.timezone"),
        ("topics: [a", "not valid YAML"),
        pytest.param(f"topics: {'[' * 600}{']' * 600}", "nested over 20 levels", id="deep"),
        ("articles:\n  path: a\n  article: ???", r"articles.article: is still \?\?\?"),
        ("dates: {column: [year, month]}", "three of them"),
    ],
)
def test_a_fault_names_its_place(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_credentials_in_a_url_are_refused_and_not_repeated(tmp_path):
    with pytest.raises(InputError, match="go in the environment") as refusal:
        load(tmp_path, "output: s3://key:hunter2@bucket/out")
    assert "hunter2" not in str(refusal.value)


def test_an_overriding_path_keeps_a_named_models_threshold(tmp_path):
    (file := tmp_path / "a.yaml").write_text(
        "truth: t\npredictions: {v8: {path: p, threshold: 0.3}}"
    )
    model = load_config(file, predictions="/new").predictions["v8"]
    assert (model.path, model.threshold) == ("/new", 0.3)
