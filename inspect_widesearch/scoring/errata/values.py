"""Turns a cell of an answer into a value for the gold."""

import unicodedata

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.scoring.errata.gold import tidy


def as_gold(answer: str, is_url: bool = False) -> str:
    """Return the answer without links, emphasis and footnotes, but otherwise in its own characters.

    For example, `**（上海）**[1]` becomes `（上海）`. `clean` alone would give `(上海)`, which is another
    value under the `official` rules. A link becomes its text, or its URL if `is_url` is set.
    """
    cleaned = clean(answer, is_url)
    if answer.isascii():
        return cleaned
    kept = []
    position = 0
    for char in tidy(answer):
        normal = unicodedata.normalize("NFKC", char)
        if cleaned.startswith(normal, position):
            kept.append(char)
            position += len(normal)
    restored = "".join(kept) + cleaned[position:]
    # The walk can take a footnote's `¹` for a digit `1` that comes after it.
    return restored if clean(restored, is_url) == cleaned else cleaned
