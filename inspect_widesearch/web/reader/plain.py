"""Text that needs no reader, such as JSON or CSV."""

import re

from inspect_widesearch.web.reader.source import Source

_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")


def matches(source: Source) -> bool:
    return source.is_text


def read(source: Source) -> str:
    return source.decoded[1] if source.raw else unescaped(source.decoded[1])


def unescaped(text: str) -> str:
    r"""`\u5317\u4eac` becomes `北京`. JSON stays valid, since escapes of ASCII are kept."""

    def letters(found: re.Match[str]) -> str:
        if found[0] == "\\\\":
            return found[0]
        return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")

    return _ESCAPES.sub(letters, text) if "\\u" in text else text
