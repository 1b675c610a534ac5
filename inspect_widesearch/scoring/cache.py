"""Verdicts on disk, shared by epochs, samples and runs. The first verdict on a question stands."""

import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

import anyio
from inspect_ai.util import warn_once

from inspect_widesearch.paths import cache_dir

logger = logging.getLogger(__name__)

CACHE_FORMAT = 1

_being_asked: dict[bytes, anyio.Event] = {}


def digest(*parts: object) -> bytes:
    """The key of a question. The cache holds this in place of the question's text."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()


class VerdictCache:
    """A SQLite file. Trouble with it costs money, never a result: the judge is simply asked."""

    def __init__(self) -> None:
        self.path = cache_dir() / f"verdicts-v{CACHE_FORMAT}.sqlite3"

    def recall(self, keys: Collection[bytes]) -> dict[bytes, Any]:
        found = {}
        with self._forgiving(), self._open() as database:
            for key in keys:
                for (verdict,) in database.execute("SELECT verdict FROM verdicts WHERE key = ?", (key,)):
                    found[key] = json.loads(verdict)
        return found

    def keep(self, verdicts: Mapping[bytes, Any]) -> dict[bytes, Any]:
        """Store verdicts and return those that stand, since another run may have been quicker."""
        with self._forgiving(), self._open() as database:
            rows = [(key, json.dumps(verdict)) for key, verdict in verdicts.items()]
            database.executemany("INSERT OR IGNORE INTO verdicts VALUES (?, ?)", rows)
        return {**verdicts, **self.recall(verdicts)}

    @staticmethod
    @contextmanager
    def claim(keys: Collection[bytes]) -> Iterator[tuple[list[bytes], set[anyio.Event]]]:
        """Yield the keys that the caller should ask about, and the requests under way for the others."""
        others = {_being_asked[key] for key in keys if key in _being_asked}
        mine = [key for key in keys if key not in _being_asked]
        done = anyio.Event()
        _being_asked.update(dict.fromkeys(mine, done))
        try:
            yield mine, others
        finally:
            for key in mine:
                del _being_asked[key]
            done.set()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(
                "CREATE TABLE IF NOT EXISTS verdicts (key BLOB PRIMARY KEY, verdict TEXT NOT NULL)"
            )
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            warn_once(
                logger,
                f"The verdict cache {self.path} cannot be used ({error}), so the judge is asked instead. "
                "Set WIDESEARCH_CACHE_DIR to a folder that you can write to.",
            )
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            aside = self.path.with_suffix(f".corrupt-{time.time_ns()}")
            with suppress(OSError):
                self.path.rename(aside)
            logger.warning(
                f"The verdict cache was corrupt ({error}). It is now {aside}, and a new one begins."
            )
