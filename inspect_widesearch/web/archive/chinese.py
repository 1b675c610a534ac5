"""Writes a title or a query in both Simplified and Traditional Chinese.

Chinese Wikipedia stores each page in the script that its author chose, and its server converts on request.
An archive has no server, so we try each script.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from inspect_widesearch._util.text import HAN, remove_lone_surrogates

if TYPE_CHECKING:
    from opencc import OpenCC

_HAN = re.compile(f"[{HAN}]")

SCRIPTS = ("t2s", "s2tw")
"""These are OpenCC's conversions to Simplified characters, and to Traditional ones as Taiwan writes them."""
REGIONS = (*SCRIPTS, "s2hk", "s2t", "s2twp", "tw2sp")
"""These also convert to Hong Kong's and older forms, and between regions' words, such as 软件 and 軟體."""


def spellings_of(text: str, conversions: tuple[str, ...]) -> list[str]:
    """Return the text as it is, followed by each different spelling that the conversions give."""
    if not _HAN.search(text):
        return [text]
    text = remove_lone_surrogates(text)  # OpenCC cannot take half an emoji.
    return list(dict.fromkeys([text, *(_converter(name).convert(text) for name in conversions)]))


@cache
def _converter(name: str) -> "OpenCC":
    from opencc import OpenCC

    return OpenCC(name)
