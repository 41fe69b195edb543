"""Writes the config: each setting with the reason for it, and suggestions as comments."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import UNDECIDED
from tagscore.configs.load import load_config
from tagscore.configs.model import ARTICLES, TRUTH, config_key
from tagscore.flows.checking import check_config
from tagscore.object_stores import is_remote
from tagscore.results.words import count
from tagscore.starter import row_choice
from tagscore.starter.choices import Choice, Setting
from tagscore.starter.ids import choose_ids, read_samples, text_settings
from tagscore.starter.samples import Column, Sample
from tagscore.starter.spellings import (
    invented_settings,
    match_settings,
    try_vocabulary,
    unlisted_warnings,
)
from tagscore.starter.suggestions import suggest_cluster, suggest_settings
from tagscore.starter.topics import Topics, find_topics

_HEAD = (
    "# Written by `tagscore init` from the first rows of these files. Paths start at this folder."
)


class Written(NamedTuple):
    text: str
    warnings: list[str]
    next_step: str


def write_config(file: Path, inputs: dict[str, Any]) -> Written:
    """`inputs` has the paths of the inputs and of `topics`, as `load_config` takes them."""
    if os.path.lexists(file):
        raise InputError(f"{file} exists, and is left as it is. Name another file, or remove it.")
    if not (inputs[TRUTH] or inputs["predictions"]):
        raise InputError("Name the files to look at, with --truth and --predictions.")
    config = load_config(**inputs)
    with tempfile.TemporaryDirectory(prefix="tagscore-") as scratch:
        paths = {config_key(name): str(spec.path) for name, spec in config.sources.items()}
        samples = read_samples(paths, Path(scratch))
        vocabulary = try_vocabulary(config, Path(scratch))
    ids = choose_ids(samples)
    topics = _find_all_topics(samples, ids)
    settings = {}
    for key, sample in samples.items():
        path = Setting("path", _relative(paths[key], file), "")
        settings[key] = [path, *text_settings(sample), ids[key].setting]
        if key in topics:
            settings[key] += topics[key].settings + _row_settings(sample, ids[key], topics[key])
        if key in topics and vocabulary:
            settings[key] += match_settings(topics[key], vocabulary)
    others = []
    if config.topics:
        others.append(Setting("topics", _relative(str(config.topics.path), file), ""))
    if vocabulary:
        others += invented_settings(topics, vocabulary)
    attributes = _attributes(samples, ids, topics)
    if ARTICLES in settings:
        settings[ARTICLES] += [
            Setting("", None, _line(each)) for each in suggest_cluster(attributes)
        ]
    suggestions = suggest_settings(attributes, list(config.predictions))
    text = _as_yaml(settings, list(config.predictions), others, suggestions)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x", encoding="utf-8") as stream:
        stream.write(text)
    undecided = sum(each.value == UNDECIDED for section in settings.values() for each in section)
    warnings, next_step = _what_next(file, undecided)
    unshared = unlisted_warnings(topics, vocabulary) if vocabulary else _unshared_topics(topics)
    return Written(text, [*unshared, *warnings], next_step)


def _find_all_topics(samples: dict[str, Sample], ids: dict[str, Choice]) -> dict[str, Topics]:
    of_tags = [sample for sample in samples.values() if sample.key != ARTICLES]
    return {
        sample.key: find_topics(
            sample, ids[sample.key].column, [other for other in of_tags if other is not sample]
        )
        for sample in of_tags
    }


def _row_settings(sample: Sample, ids: Choice, topics: Topics) -> list[Setting]:
    chosen = {setting.key: setting.value for setting in topics.settings}
    unused = [each for each in sample.columns if each not in (ids.column, topics.column)]
    is_truth = sample.key == TRUTH
    if chosen.get("layout") == "wide":
        scores = [each for each in unused if each.has_fractions]
        return [] if is_truth else row_choice.threshold_settings(scores)
    settings = row_choice.verdict_settings(unused, ids.column, is_truth)
    if is_truth:
        return (
            settings
            + row_choice.skipping_settings(unused)
            + row_choice.rater_settings(unused, ids.column)
        )
    if topics.column and topics.column.has_scores:
        settings += row_choice.inner_score_settings(topics.column)
    elif "score_separator" not in chosen:
        settings += row_choice.score_settings(unused)
        if settings[-1].value is None:  # it is a remark that there are none
            settings += row_choice.order_settings(unused, topics.column)
    by_model = row_choice.model_settings(unused, ids.column)
    if any(setting.value == UNDECIDED for setting in by_model):
        return settings + by_model  # an input has only one `where`
    return settings + (row_choice.failure_settings(unused, topics.column) or by_model)


def _unshared_topics(topics: dict[str, Topics]) -> list[str]:
    true = topics[TRUTH].names if TRUTH in topics else set()
    return [
        f"The first rows of truth and {key} share no topic. Check the lines above; or if they "
        "spell topics differently, map them with `aliases`. If one has names and the other codes, "
        "run `init` again with --topics."
        for key, found in topics.items()
        if true and found.names and true.isdisjoint(found.names)
    ]


def _attributes(
    samples: dict[str, Sample], ids: dict[str, Choice], topics: dict[str, Topics]
) -> list[Column]:
    """The columns of `articles`, or else the partition keys of the first input."""
    if ARTICLES in samples:
        # One export may serve as truth and as `articles`.
        taken = [ids[ARTICLES].column, *(found.column for found in topics.values())]
        names = {column.name for column in taken if column}
        return [column for column in samples[ARTICLES].columns if column.name not in names]
    return [column for column in next(iter(samples.values())).columns if column.is_partition_key]


def _relative(path: str, config: Path) -> str:
    """From the config's folder, if the path lies in or near that."""
    if is_remote(path):
        return path
    relative = os.path.relpath(path, os.path.abspath(config.parent))
    if relative.startswith("../../"):
        return path
    return f"./{relative}" if relative.startswith("~") else relative


def _what_next(file: Path, undecided: int) -> tuple[list[str], str]:
    """Any warnings, and the next step."""
    name = shlex.quote(str(file))
    if undecided:
        todo = f"Decide on the {count(undecided, 'line')} with {UNDECIDED}"
        return [], f"Wrote {file}. {todo}, and then run: tagscore check {name}"
    try:
        warnings = check_config(file)
    except InputError as error:
        return [str(error)], f"Wrote {file}. Mend that, and then run: tagscore check {name}"
    return warnings, f"Wrote {file}. If it reads right, run: tagscore evaluate {name}"


def _as_yaml(
    inputs: dict[str, list[Setting]],
    models: list[str],
    others: list[Setting],
    suggestions: list[Setting],
) -> str:
    lines = [_HEAD]
    if TRUTH in inputs:
        lines += ["truth:", *(f"  {_line(setting)}" for setting in inputs[TRUTH])]
    if models:
        lines.append("predictions:")
    for model in models:
        lines.append(f"  {_flow(model)}:")
        lines += (f"    {_line(setting)}" for setting in inputs[config_key(model)])
    if ARTICLES in inputs:
        lines += ["articles:", *(f"  {_line(setting)}" for setting in inputs[ARTICLES])]
    lines += map(_line, others)
    if suggestions:
        lines += ["", "# You could add:", *(f"# {_line(setting)}" for setting in suggestions)]
    return "\n".join(lines) + "\n"


def _line(setting: Setting) -> str:
    """Users' text in a reason cannot end its comment."""
    reason = "".join(letter if letter.isprintable() else " " for letter in setting.reason)
    if setting.value is None:
        return f"# {reason}"
    value = UNDECIDED if setting.value == UNDECIDED else _flow(setting.value)
    return f"{setting.key}: {value}" + (f"  # {reason}" if reason else "")


def _flow(value: Any) -> str:
    """On one line."""
    options: dict[str, Any] = {
        "default_flow_style": True,
        "width": 10**9,
        "allow_unicode": True,
        "sort_keys": False,
    }
    text: str = yaml.safe_dump([value], **options).strip()
    if "\n" in text:
        text = yaml.safe_dump([value], default_style='"', **options).strip()
    return text[1:-1]
