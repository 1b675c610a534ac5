"""Records which page each part of a web tool's result came from, so that nobody has to parse the text."""

import hashlib
import json

from inspect_ai.util import Store, store

from inspect_widesearch.web.results import Excerpt, WebResult

EXCERPTS = "widesearch:excerpts"
"""The key in a sample's store under which a result's digest maps to its excerpts, written as JSON.

A tool is not told the id of its call, and a bridged agent's results come back only as text.
"""


def recorded(result: WebResult) -> str:
    """Note the result's excerpts in the running sample's store, and return its text for the model."""
    # Inspect copies the store around every call, and a string costs it less than a list of lists.
    excerpts = json.dumps(result.excerpts, ensure_ascii=False)
    store().set(EXCERPTS, store().get(EXCERPTS, {}) | {_digest(result.text): excerpts})
    return result.text


def read_excerpts(sample_store: Store, text: str) -> list[Excerpt] | None:
    """Return the excerpts of a result, or None if none of our web tools recorded this text."""
    by_digest: dict[str, str] = sample_store.get(EXCERPTS, {})
    excerpts = by_digest.get(_digest(text))
    return None if excerpts is None else [Excerpt(*fields) for fields in json.loads(excerpts)]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="ignore"), digest_size=8).hexdigest()
