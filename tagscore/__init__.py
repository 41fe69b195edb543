"""Out-of-core evaluation of multilabel taggers.

`evaluate` scores predictions against truth and returns a `Report`. `details` gives the articles
behind its numbers, and `explain` the kinds of article that fail. `audit` and `suspects` choose what
editors should check, and `train_baselines` makes predictions to compare with. These and the
names in `__all__` are the whole public Python API.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagscore.api.functions import audit, details, evaluate, explain, suspects, train_baselines
    from tagscore.api.report import Report
    from tagscore.configs.errors import InputError, RunError
    from tagscore.drilldown.explanation import Explanation
    from tagscore.editors.worklist import Worklist
    from tagscore.outputs.details import Details

__all__ = [
    "Details",
    "Explanation",
    "InputError",
    "Report",
    "RunError",
    "Worklist",
    "audit",
    "details",
    "evaluate",
    "explain",
    "suspects",
    "train_baselines",
]


def __dir__() -> list[str]:
    """So that `help(tagscore)` and completion find the names before they are imported."""
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line can set up its libraries before they load."""
    if name not in __all__:
        raise AttributeError(f"module 'tagscore' has no attribute '{name}'")
    module = "tagscore.configs.errors" if name.endswith("Error") else "tagscore.api.functions"
    return getattr(import_module(module), name)
