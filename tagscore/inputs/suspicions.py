"""What columns and topics look like. A run only warns by these; `tagscore init` guesses by them."""

import re
from collections import Counter
from collections.abc import Collection

import polars as pl

NULLS = ["NULL", "null", "None", "nan", "NaN"]  # as programs print a missing value
JOINED = r"^[\[{].*[\]}]$|\|"  # a topic that looks like several
ROW_OF_INDICATORS = r"^[01](\.0)?([ ,;|]+[01](\.0)?){2,}$"
RARE_IN_NAMES = ",;|\t\n"  # of topics, unlike a space or a slash
# A topic, a separator as the first group, and a number with a fraction.
WITH_ITS_SCORE = r"[^\s]\s*?([:=|;,@]|\s)\s*-?\d*\.\d+(?:[eE]-?\d+)?(?:$|[\s|;,])"

_YES = {"1", "1.0", "true", "yes", "y", "accept", "accepted", "approved", "correct", "confirmed"}
_YES |= {"relevant", "positive", "present", "valid"}
_NO = {"0", "0.0", "-1", "false", "no", "n", "reject", "rejected", "incorrect", "wrong"}
_NO |= {"irrelevant", "negative", "absent", "invalid"}
_UNTICKED = {"", "☐", "falsch", "faux", "falso", "onwaar", "nein", "non", "nee"}

_SCORE = re.compile(
    r"(^|[_ .])(p|score|conf|confidence|prob|proba|probability|logit)s?($|[_ ])"
    r"|^(is_)?predicted$",
    re.I,
)
_VERDICT = re.compile(
    r"(^|[_ .])(answer|confidence|score|relevance|relevant|verdict|decision|judge?ment|rating"
    r"|accept(ed)?|reject(ed)?|approved|(in)?correct|positive|(in)?valid|wrong|applies)$",
    re.I,
)
_PERHAPS_A_VERDICT = re.compile(r"(^|[_ .])(label|value|status|y|target|present|true|vote)$", re.I)
_FAILURE = re.compile(
    r"(^|[_ .])(err|error|exception|fail(ed|ure)|refusal)s?(_?(message|msg|code|type|reason))?$",
    re.I,
)
_SKIP = re.compile(r"(^|\.)((is|was)[_ ]?)?(cancell?ed|skipped|ignored)$", re.I)
_RATER = re.compile(
    r"(^|[_ .])((annotator|rater|labell?er|reviewer|editor|coder|worker|assessor|judge|user)"
    r"([_ ]?(id|name|email))?|(completed|annotated|labell?ed|rated|reviewed|checked)[_ ]?by)$",
    re.I,
)
_ABSTENTION = re.compile(
    r"ignored?|skip(ped)?|unsure|not (sure|yet|done)|maybe|unknown|unclear"
    r"|pending|later|to ?do|n/?a|\?+|-",
    re.I,
)
_NEGATION = re.compile(r"reject|false|incorrect|invalid|wrong|(^|[_ .])(not?|non)[_ ]", re.I)
_SEPARATORS = " ,;|/+&#\t\n"
_MOST_TOPICS = 100_000  # that are split


def plain_spelling(texts: pl.Series) -> pl.Series:
    """Equal for texts that differ only in case, spaces, Unicode form, a last "." or ".0"."""
    return (
        texts.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(r"[\s\p{Cf}]", "")
        .str.replace(r"^(-?\d+)\.0+$", "$1")
        .str.strip_chars_end(".")
    )


def is_named_like_an_id(name: str) -> bool:
    """Its numbers then stand for things, and measure nothing."""
    return bool(re.search(r"(?i:(^|[\W_])(id|code|key|uuid|guid))$|[a-z](Id|ID|Code)$", name))


def is_named_like_a_score(name: str) -> bool:
    return bool(_SCORE.search(name))


def is_named_like_a_failure(name: str) -> bool:
    return bool(_FAILURE.search(name))


def is_named_like_a_skip(name: str) -> bool:
    return bool(_SKIP.search(name))


def is_named_like_a_rater(name: str) -> bool:
    return bool(_RATER.search(name.strip()))


def says_neither_yes_nor_no(value: str) -> bool:
    return bool(_ABSTENTION.fullmatch(value))


def says_no(value: str) -> bool:
    return value.lower() in _NO


def says_yes(value: str) -> bool:
    return value.lower() in _YES


def says_not_done(value: str) -> bool:
    """Of a sheet's cell, in which anything else is a tick: an x, a name or a date."""
    return value.lower() in _UNTICKED or says_no(value) or says_neither_yes_nor_no(value)


def may_be_a_verdict(name: str) -> bool:
    return bool(_VERDICT.search(name) or _PERHAPS_A_VERDICT.search(name))


def is_a_verdict(name: str, values: Collection[str]) -> bool:
    """Whether a column seems to say if its row's topic is right.

    A vague name needs values that fit. Those may all say yes, since a file may be sorted by them.
    """
    has_a_no = any(map(says_no, values)) and len(set(values)) <= 4
    values_fit = has_a_no or are_yes_or_no(values)
    return bool(_VERDICT.search(name) or (_PERHAPS_A_VERDICT.search(name) and values_fit))


def are_yes_or_no(values: Collection[str]) -> bool:
    return bool(values) and all(value.lower() in _YES | _NO for value in values)


def accepting_values(name: str, values: Collection[str]) -> list[str]:
    """Empty unless the column plainly says yes or no, and its name does not turn that round."""
    if are_yes_or_no(values) and not _NEGATION.search(name):
        return sorted({value for value in values if value.lower() in _YES})
    return []


def find_separator(topics: pl.Series, known: Collection[str]) -> tuple[str, list[str]] | None:
    """A character that seems to join several topics in one, and the topics that it joins.

    Most topics that have it must split into known ones, or else all into a few that recur.
    """
    best = None
    for separator in _SEPARATORS:
        having = topics.filter(topics.str.contains(separator, literal=True)).head(_MOST_TOPICS)
        if separator in "/#":
            having = having.filter(~having.str.contains("://", literal=True))
        parts = {topic: [part.strip() for part in topic.split(separator)] for topic in having}
        joined = [topic for topic in parts if all(part in known for part in parts[topic])]
        if _are_combinations(list(parts.values())):
            joined = list(parts)
        is_most = len(joined) > len(parts) / 2
        is_many = len(joined) >= (1 if separator in RARE_IN_NAMES and len(topics) <= 5 else 2)
        if is_most and is_many and (best is None or len(joined) > len(best[1])):
            best = separator, joined
    return best


def _are_combinations(topics: list[list[str]]) -> bool:
    """Paths like sport/tennis have as many different parts as there are of them."""
    parts = Counter(part for topic in topics for part in topic)
    return len(set(map(len, topics))) > 2 and 3 * len(parts) <= len(topics)
