"""Arguments of `evaluate` that belong elsewhere, each answered with the form that works."""

import os
from collections.abc import Iterable

from tagscore.configs.errors import InputError
from tagscore.configs.inputs import Articles, Predictions
from tagscore.configs.model import Config, Dates, Ranking

_FROM_SCIKIT_LEARN = {
    "y_true": "truth=...",
    "y_pred": "predictions=...",
    "y_score": "predictions=...",
    "labels": "topics=[...]",
    "target_names": "topics=[...]",
    "average": 'report.value("macro_f1"), since a report has every average',
}


def refuse_misplaced(config: object, names: Iterable[str]) -> None:
    if not isinstance(config, str | os.PathLike | None):
        raise InputError(
            f"The first argument is the path of a config, not a {type(config).__name__}. Write "
            "evaluate(truth=..., predictions=...)."
        )
    for name in names:
        if name not in Config.model_fields and (form := _right_form(name)):
            raise InputError(f"evaluate takes no {name}=. Write {form}.")


def _right_form(name: str) -> str | None:
    if name in Predictions.model_fields:
        return f'predictions={{"path": ..., "{name}": ...}}'
    if name in Articles.model_fields:
        return f'articles={{"path": ..., "{name}": ...}}'
    for key, section in (("ranking", Ranking), ("dates", Dates)):
        if name in section.model_fields:
            return f'{key}={{"{name}": ...}}'
    return _FROM_SCIKIT_LEARN.get(name)
