"""Which column of each input holds the articles' ids, and whether a file has a header at all."""

from pathlib import Path

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Input
from tagscore.configs.model import ARTICLES, TRUTH
from tagscore.starter.choices import Choice, Setting, Sign, choose, is_named, shares
from tagscore.starter.samples import Column, Sample, read_sample
from tagscore.starter.topics import is_named_like_topics

_NAMED_FOR_ARTICLES = is_named(
    r"(article|doc|document|story|item|content|post|text|example)[_ ]?(id|key|uuid|url)?|pmid"
)
_NAMED_LIKE_IDS = is_named(r"(.*[_ ])?(id|key|uuid|guid|uid|url|uri|slug)|.*(?-i:Id|ID)")


def read_samples(paths: dict[str, str], scratch: Path) -> dict[str, Sample]:
    """By key. Each is read without quotes or without a header if it must be."""
    samples = {key: _read_with_any_quotes(key, path, scratch) for key, path in paths.items()}
    for key, sample in samples.items():
        others = {
            value for each in samples.values() for column in each.columns for value in column.values
        }
        own = [column for column in sample.columns if not column.is_partition_key]
        # The names of a wide table are topics of other inputs, but its first one is not.
        if sample.is_csv and own and (own[0].name in others or own[0].name.isdecimal()):
            header = [f"column{place}" for place in range(1, len(own) + 1)]
            samples[key] = read_sample(
                key, sample.spec.model_copy(update={"header": header}), scratch
            )
    return samples


def _read_with_any_quotes(key: str, path: str, scratch: Path) -> Sample:
    try:
        return read_sample(key, Input(path=path), scratch)
    except InputError as error:
        try:
            return read_sample(key, Input(path=path, quoted=False), scratch)
        except InputError:
            raise error from None


def text_settings(sample: Sample) -> list[Setting]:
    settings = []
    if sample.spec.header:
        settings.append(Setting("header", sample.spec.header, "its first line looks like data"))
    if not sample.spec.quoted:
        settings.append(Setting("quoted", False, "it reads only if quotes are plain characters"))
    return settings


def choose_ids(samples: dict[str, Sample]) -> dict[str, Choice]:
    """Inputs are taken in turn, and each goes by the ids that were found before it."""
    choices: dict[str, Choice] = {}
    for key, sample in samples.items():
        others = [
            column for name in samples if name != key for column in _possible_ids(samples[name])
        ]
        found = [choice.column for choice in choices.values() if choice.column]
        signs = _signs(key, _possible_ids(sample), found, others)
        choices[key] = choose("article", "the ids", _possible_ids(sample), signs)
    return choices


def _possible_ids(sample: Sample) -> list[Column]:
    return [
        column
        for column in sample.columns
        if all(len(row) == 1 for row in column.rows)
        and not (column.is_list or column.has_fractions or is_named_like_topics(column))
    ]


def _signs(key: str, own: list[Column], found: list[Column], others: list[Column]) -> list[Sign]:
    def is_in(columns: list[Column], column: Column) -> bool:
        return any(shares(column.values, other.values) for other in columns)

    def is_short(column: Column) -> bool:
        return all(len(value.split()) == 1 for value in column.values)

    def stands_out(column: Column) -> bool:
        rivals = [other for other in own if other is not column and is_in(others, other)]
        is_most_varied = all(len(column.values) >= 3 * len(other.values) for other in rivals)
        # A model may well score more topics than its first rows have articles.
        return key in (TRUTH, ARTICLES) and is_in(others, column) and is_most_varied

    named = [other for other in others if _NAMED_FOR_ARTICLES(other) or _NAMED_LIKE_IDS(other)]
    elsewhere = "another input has the same ids"
    return [
        (is_named("article_id"), "by its name"),
        (lambda column: is_in(found, column), elsewhere),
        (lambda column: _NAMED_FOR_ARTICLES(column) and is_short(column), "named like an id"),
        (lambda column: is_in(named, column), elsewhere),
        (_NAMED_LIKE_IDS, "named like an id"),
        (stands_out, "the most varied column that another input has too"),
    ]
