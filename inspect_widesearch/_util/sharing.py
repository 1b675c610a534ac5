"""A cache for large objects, which keeps each one for as long as anybody uses it."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


def shared_while_used(make: Callable[..., T], also_last: int) -> Callable[..., T]:
    """Return a function that calls `make` only if no object for the same arguments is still in use.

    The last few objects are kept even if nobody uses them. A plain LRU cache would make an object again and
    again once a batch mixed more of them than it has room for.
    """
    in_use: WeakValueDictionary[Hashable, T] = WeakValueDictionary()
    lock = threading.Lock()

    @lru_cache(maxsize=also_last)
    def get(*arguments: Hashable) -> T:
        with lock:
            found = in_use.get(arguments)
            if found is None:
                found = in_use[arguments] = make(*arguments)
            return found

    return get
