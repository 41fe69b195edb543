"""What the vocabulary shows of an input's topics: that they are its names, or are made up."""

from pathlib import Path

import polars as pl

from tagscore.configs.errors import InputError, some
from tagscore.configs.model import TRUTH, Config
from tagscore.inputs.discover.finder import Finder
from tagscore.inputs.side_tables.vocabulary import Vocabulary, loosely, read_vocabulary
from tagscore.starter.choices import Setting
from tagscore.starter.topics import Topics


def try_vocabulary(config: Config, scratch: Path) -> Vocabulary | None:
    """None also if it cannot be read. The check of the written config then says why."""
    try:
        return read_vocabulary(Finder(), config.topics, config, scratch) if config.topics else None
    except InputError:
        return None


def match_settings(topics: Topics, vocabulary: Vocabulary) -> list[Setting]:
    """For an input that has topics by their names, or in another spelling."""
    named = _unlisted(topics, vocabulary) - _unmatched(topics, vocabulary)
    reason = f"it has topics by name, or spelt otherwise: {some(sorted(named), 3)}"
    return [Setting("match", "name", reason)] if named else []


def invented_settings(by_input: dict[str, Topics], vocabulary: Vocabulary) -> list[Setting]:
    """For the whole config, if a model has topics that neither a name nor truth has."""
    true = by_input[TRUTH].given if TRUTH in by_input else set()
    made_up = {
        name
        for topics in by_input.values()
        if not _is_a_stranger(topics, vocabulary)
        for name in _unmatched(topics, vocabulary) - true
    }
    reason = f"a made-up topic is a wrong tag, such as {some(sorted(made_up), 3)}"
    return [Setting("unknown_topics", "invented", reason)] if made_up else []


def _is_a_stranger(topics: Topics, vocabulary: Vocabulary) -> bool:
    """Whether none of its topics fits, as when they are codes of another kind."""
    return bool(topics.given) and _unmatched(topics, vocabulary) == topics.given


def unlisted_warnings(by_input: dict[str, Topics], vocabulary: Vocabulary) -> list[str]:
    return [
        f"{key} has topics that `topics` lacks, by code and in a column `name`: "
        f"{some(sorted(unmatched), 3)}. Add them there, or map them with `aliases`."
        for key, topics in by_input.items()
        if (unmatched := _unmatched(topics, vocabulary))
        and (key == TRUTH or _is_a_stranger(topics, vocabulary))
    ]


def _unlisted(topics: Topics, vocabulary: Vocabulary) -> set[str]:
    return topics.given - set(vocabulary.topics["topic"])


def _unmatched(topics: Topics, vocabulary: Vocabulary) -> set[str]:
    names = pl.Series(list(_unlisted(topics, vocabulary)), dtype=pl.String)
    return set(names.filter(~loosely(names).is_in(vocabulary.spellings["spelling"].implode())))
