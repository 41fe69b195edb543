"""Compiles kernels with Numba, but only once a process has enough work for them.

Loading Numba takes a second and 150 MB, so a tiny run is quicker in plain Python.
"""

import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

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
        return compiled(*arguments)

    return cast(F, run)


def helper(function: F) -> F:
    """For a function that kernels call. It is inlined, since a call would cost more than it."""
    _helpers.append(function)
    return function


@cache
def _compile(function: Callable[..., Any]) -> Any:
    import numba.extending

    while _helpers:
        numba.extending.register_jitable(forceinline=True)(_helpers.pop())
    try:
        return numba.njit(function, cache=True, nogil=True)
    except RuntimeError:  # there is nowhere to write the cache, so each process compiles
        return numba.njit(function, nogil=True)
