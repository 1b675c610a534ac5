"""Reads text that needs no conversion, such as JSON or CSV."""

import json
import re

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.web.reader.source import Source

_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")


def matches(source: Source) -> bool:
    return source.is_text


def read(source: Source) -> str:
    return source.decoded[1] if source.raw else unescaped(source.decoded[1])


def unescaped(text: str) -> str:
    r"""Return the text with `\u5317\u4eac` as `北京`. Escapes of ASCII are kept, so JSON stays valid."""

    def letters(found: re.Match[str]) -> str:
        if found[0] == "\\\\":
            return found[0]
        return remove_lone_surrogates(json.loads(f'"{found[0]}"'))

    return _ESCAPES.sub(letters, text) if "\\u" in text else text
