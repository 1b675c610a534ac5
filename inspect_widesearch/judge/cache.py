"""Verdicts on disk, shared by epochs, samples and runs. The first verdict on a question stands."""

import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from anyio.lowlevel import RunVar
from inspect_ai.util import warn_once

from inspect_widesearch._util.concurrency import together
from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.judge.brief import Brief, Decider, Finding
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.identity import Identity

logger = logging.getLogger(__name__)

CACHE_FORMAT = 1

# One table for each event loop, since an event can wake only the tasks of its own.
_under_way: RunVar[dict[bytes, anyio.Event]] = RunVar("questions under way")


def digest(*parts: object) -> bytes:
    """The key of a question. The cache holds this in place of the question's text."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()


class VerdictCache:
    """A SQLite file. Trouble with it costs money, never a result: the judge is simply asked."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or cache_dir()) / f"verdicts-v{CACHE_FORMAT}.sqlite3"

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


@dataclass(frozen=True)
class CachedDecider:
    """Passes on only the questions that neither the cache nor a request under way will answer."""

    inner: Decider
    identity: Identity
    cache: VerdictCache

    async def decide(self, brief: Brief, items: Sequence[Item]) -> list[Finding]:
        keys = _keys(str(self.identity), brief, items)
        found: dict[Item, Finding] = {}

        async def settle(batch: list[Item]) -> None:
            fresh = dict(zip(batch, await self.inner.decide(brief, batch), strict=True))
            standing = self.cache.keep({keys[item]: finding.verdict for item, finding in fresh.items()})
            for item, finding in fresh.items():
                verdict = standing[keys[item]]
                found[item] = finding if verdict == finding.verdict else Finding(verdict)

        def open_items() -> dict[Item, bytes]:
            return {item: key for item, key in keys.items() if item not in found}

        while open_items():
            found |= self._recall(open_items())
            found |= self._inherit(brief, open_items())
            with _claim(open_items()) as (mine, others):
                await together([partial(settle, batch) for batch in brief.batches(mine)])
            for request in others:
                await request.wait()
        return [found[item] for item in items]

    def _recall(self, keys: Mapping[Item, bytes]) -> dict[Item, Finding]:
        kept = self.cache.recall(keys.values()) if keys else {}
        return {item: Finding(kept[key]) for item, key in keys.items() if key in kept}

    def _inherit(self, brief: Brief, items: Collection[Item]) -> dict[Item, Finding]:
        """Release 0.1's keys name no server. Its verdicts go to the first server that has a use for them."""
        old = self.identity.in_first_release
        if old is None or not (found := self._recall(_keys(old, brief, items))):
            return {}
        heir, me = digest("heir", old), digest(str(self.identity)).hex()
        return found if self.cache.keep({heir: me})[heir] == me else {}


def _keys(judge: object, brief: Brief, items: Collection[Item]) -> dict[Item, bytes]:
    context = digest(judge, brief.wording).hex()
    return {item: digest(context, item[0] if item[1] is None else item) for item in items}


@contextmanager
def _claim(keys: Mapping[Item, bytes]) -> Iterator[tuple[list[Item], set[anyio.Event]]]:
    """Yield the items that the caller should ask about, and the requests under way for the others."""
    under_way, done = _under_way.get({}), anyio.Event()
    _under_way.set(under_way)
    others = {under_way[key] for key in keys.values() if key in under_way}
    mine = {item: key for item, key in keys.items() if key not in under_way}
    under_way.update(dict.fromkeys(mine.values(), done))
    try:
        yield list(mine), others
    finally:
        for key in mine.values():
            del under_way[key]
        done.set()
