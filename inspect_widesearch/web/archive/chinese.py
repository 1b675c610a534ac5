"""Chinese Wikipedia stores each page in the script that its author chose, and its server converts on request.

An archive has no server, so we try a title or a query in each script.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opencc import OpenCC

_HAN = re.compile("[\u3400-\u9fff]")

SCRIPTS = ("t2s", "s2tw")
"""OpenCC's conversions to Simplified characters, and to Traditional ones as Taiwan writes them."""
REGIONS = (*SCRIPTS, "s2hk", "s2t", "s2twp", "tw2sp")
"""Also to Hong Kong's and older forms, and between regions' words, such as 软件 and 軟體."""


def in_each(text: str, conversions: tuple[str, ...]) -> list[str]:
    """The text as it is, and then its other spellings."""
    if not _HAN.search(text):
        return [text]
    text = text.encode(errors="replace").decode()  # OpenCC cannot take half an emoji.
    return list(dict.fromkeys([text, *(_converter(name).convert(text) for name in conversions)]))


@cache
def _converter(name: str) -> "OpenCC":
    from opencc import OpenCC

    return OpenCC(name)
