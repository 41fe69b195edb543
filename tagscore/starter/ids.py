"""Which column of each input holds the articles' ids, and whether a file has a header at all."""

from contextlib import suppress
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
        values = {
            value for each in samples.values() for column in each.columns for value in column.values
        }
        names = [column.name for column in sample.columns if not column.is_partition_key]
        # The names of a wide table are topics of other inputs, but its first one is not.
        if sample.is_csv and names and (names[0] in values or names[0].isdecimal()):
            header = [f"column{place}" for place in range(1, len(names) + 1)]
            samples[key] = _read_without_header(sample, header, scratch)
    return samples


def _read_without_header(sample: Sample, header: list[str], scratch: Path) -> Sample:
    """A run does not guess such a file's delimiter, so this does."""
    for delimiter in (None, ";", "\t", "|"):
        with suppress(InputError):
            return _read_as(sample, header, delimiter, scratch)
    return _read_as(sample, header, None, scratch)


def _read_as(sample: Sample, header: list[str], delimiter: str | None, scratch: Path) -> Sample:
    spec = sample.spec.model_copy(update={"header": header, "delimiter": delimiter})
    return read_sample(sample.key, spec, scratch)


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
    if sample.spec.delimiter:
        settings.append(Setting("delimiter", sample.spec.delimiter, "it gives those columns"))
    if not sample.spec.quoted:
        settings.append(Setting("quoted", False, "it reads only if quotes are plain characters"))
    return settings


def choose_ids(samples: dict[str, Sample]) -> dict[str, Choice]:
    """Inputs are taken in turn, and each goes by the ids that were chosen before it."""
    choices: dict[str, Choice] = {}
    for key, sample in samples.items():
        candidates = _possible_ids(sample)
        in_other_inputs = [
            column for name in samples if name != key for column in _possible_ids(samples[name])
        ]
        shared = [column for column in candidates if _is_among(column, in_other_inputs)]
        signs: list[Sign] = [(is_named("article_id"), "by its name")]
        if not _row_numbers_have_a_rival(shared):
            chosen = [choice.column for choice in choices.values() if choice.column]
            signs += _signs_in_names(chosen, in_other_inputs)
            # A model may well score more topics than its first rows have articles.
            if key in (TRUTH, ARTICLES):
                signs.append(_being_most_varied(shared))
        if len(candidates) == 1:
            signs.append((bool, "no other column can hold the ids"))
        choices[key] = choose("article", "the ids", candidates, signs)
        if sample.has_one_file and _has_no_ids(sample):
            reason = "no column can hold ids, so its rows must be in the order of the other inputs'"
            choices[key] = Choice(None, Setting("numbered_rows", True, reason))
    return choices


def _has_no_ids(sample: Sample) -> bool:
    """It has only flags and scores, or only topics."""
    are_cells = [
        column.numbers and (column.has_fractions or set(column.numbers) <= {0, 1})
        for column in sample.columns
    ]
    is_wide = (
        len(are_cells) > 1 and all(are_cells) and not any(map(_NAMED_LIKE_IDS, sample.columns))
    )
    return is_wide or all(map(is_named_like_topics, sample.columns))


def _possible_ids(sample: Sample) -> list[Column]:
    return [
        column
        for column in sample.columns
        if all(len(row) == 1 for row in column.rows)
        and not (column.is_list or column.has_fractions or is_named_like_topics(column))
    ]


def _is_among(column: Column, others: list[Column]) -> bool:
    return any(shares(column.values, other.values) for other in others)


def _has_single_words(column: Column) -> bool:
    return all(len(value.split()) == 1 for value in column.values)


def _row_numbers_have_a_rival(shared: list[Column]) -> bool:
    """Two exports that number their rows seem to share those numbers, in whatever order."""
    unique = [each for each in shared if len(each.values) == len(each.rows)]
    return {column.is_serial for column in filter(_has_single_words, unique)} == {True, False}


def _signs_in_names(chosen: list[Column], in_other_inputs: list[Column]) -> list[Sign]:
    named_like_ids = [
        other for other in in_other_inputs if _NAMED_FOR_ARTICLES(other) or _NAMED_LIKE_IDS(other)
    ]
    by_name, by_values = "named like an id", "another input has the same ids"
    return [
        (lambda column: _is_among(column, chosen), by_values),
        (lambda column: _NAMED_FOR_ARTICLES(column) and _has_single_words(column), by_name),
        (lambda column: _is_among(column, named_like_ids), by_values),
        (_NAMED_LIKE_IDS, by_name),
    ]


def _being_most_varied(shared: list[Column]) -> Sign:
    def stands_out(column: Column) -> bool:
        rivals = [len(other.values) for other in shared if other is not column]
        return column in shared and all(len(column.values) >= 3 * rival for rival in rivals)

    return stands_out, "the most varied column that another input has too"
