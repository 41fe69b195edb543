"""Compiles kernels with Numba, but only once a process has enough work for them.

Loading Numba takes a second and 150 MB, so a tiny run is quicker in plain Python.
"""

import pickle
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np
import numpy.typing as npt

F = TypeVar("F", bound=Callable[..., Any])
Array = npt.NDArray[Any]
U = np.uint64  # unsigned indexes spare Numba a check for negative ones

plain_items_left = 100_000  # of arrays, which take plain Python about a third of a second
_helpers: list[Callable[..., Any]] = []
_loading = threading.Lock()


def kernel(function: F) -> F:
    """For a loop over NumPy arrays."""

    @wraps(function)
    def run(*arguments: Any) -> Any:
        global plain_items_left
        plain_items_left -= max(len(value) for value in arguments if isinstance(value, np.ndarray))
        if plain_items_left >= 0:
            with np.errstate(over="ignore"):  # hashes wrap around, as compiled numbers do
                return function(*arguments)
        with _loading:
            compiled = _compile(function)
        try:
            return compiled(*arguments)
        except (EOFError, pickle.UnpicklingError):  # a file in Numba's cache is empty or cut off
            compiled.recompile()
            return compiled(*arguments)

    return cast(F, run)


def helper(function: F) -> F:
    """For a function that kernels call. It is inlined, since a call would cost more than it."""
    _helpers.append(function)
    return function


@cache
def _load_numba() -> Any:
    import numba.extending

    for function in _helpers:
        numba.extending.register_jitable(forceinline=True)(function)
    return numba


@cache
def _compile(function: Callable[..., Any]) -> Any:
    numba = _load_numba()
    try:
        return numba.njit(function, cache=True, nogil=True)
    except RuntimeError:  # there is nowhere to write the cache, so each process compiles
        return numba.njit(function, nogil=True)
