"""Which of an input's rows count: by their score, by a verdict, or by the model that made them."""

from tagscore.configs.errors import some
from tagscore.configs.inputs import UNDECIDED
from tagscore.inputs import suspicions
from tagscore.starter.choices import Setting, Sign, choose, is_named
from tagscore.starter.samples import Column

_NAMED_LIKE_MODELS = is_named(r"(model|tagger|system|run|variant|version)([_ ](id|name|version))?")


def score_settings(columns: list[Column]) -> list[Setting]:
    """For a model whose topics bring no scores of their own. `columns` are the unused ones."""

    def is_named_so(column: Column) -> bool:
        return suspicions.is_named_like_a_score(column.name)

    possible = [
        each for each in columns if each.numbers and (each.has_fractions or is_named_so(each))
    ]
    if not possible:
        return [Setting("score", None, "no scores were found, so every row counts as predicted")]
    signs: list[Sign] = [(is_named("score"), "by its name"), (is_named_so, "named like a score")]
    column, setting = choose("score", "the scores", possible, signs)
    if column is None:
        return [setting]
    return [setting, *threshold_settings([column])]


def threshold_settings(scores: list[Column]) -> list[Setting]:
    numbers = [number for column in scores for number in column.numbers]
    if all(0 <= number <= 1 for number in numbers):
        return []
    reason = (
        f"scores run from {min(numbers):g} to {max(numbers):g}: from which on is a topic given?"
    )
    return [Setting("threshold", UNDECIDED, reason)]


def verdict_settings(columns: list[Column]) -> list[Setting]:
    """For truth. `columns` are the unused ones."""
    verdicts = [each for each in columns if suspicions.is_a_verdict(each.name, each.values)]
    if not verdicts:
        return []
    name, values = verdicts[0].name, sorted(verdicts[0].values)
    accepting = suspicions.values_for_yes(values)
    if len(verdicts) == 1 and accepting and "reject" not in name.lower():
        reason = f"it holds {some(values)}; other rows only state their article"
        return [Setting("positive_if", {name: accepting}, reason)]
    reason = (
        f"do some rows reject their topic? {name} holds {some(values)}. Write {{{name}: [the "
        "values that accept it]}, or remove this line"
    )
    return [Setting("positive_if", UNDECIDED, reason)]


def model_settings(columns: list[Column], ids: Column | None) -> list[Setting]:
    """One table may hold several models. One that took over from another tags other articles."""
    for column in filter(_NAMED_LIKE_MODELS, columns):
        if ids and len(
            {(*article, *model) for article, model in zip(ids.rows, column.rows, strict=True)}
        ) > len(ids.values):
            values = sorted(column.values)
            reason = (
                f"{column.name} holds {some(values)} for the same articles. To judge one, write "
                f"{{{column.name}: {values[0]}}}"
            )
            return [Setting("where", UNDECIDED, reason)]
    return []
