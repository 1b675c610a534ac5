"""JSON objects, read a piece of the file at a time: a harness's transcripts can make it gigabytes."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from inspect_widesearch.errors import InputError

CHUNK = 1 << 20

_BETWEEN = re.compile(r"[\s,\[\]]*")
_OBJECT = json.JSONDecoder()


def json_objects(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its first line, whether they are one to a line, indented, or in a list."""
    # Half of an emoji is let through, as it is when it is escaped.
    decoder = codecs.getincrementaldecoder("utf-8-sig")("surrogatepass")
    text, start, line, ended, lists = "", 0, 1, False, 0
    while True:
        gap = _BETWEEN.match(text, start).group()  # type: ignore[union-attr]
        start, line, lists = start + len(gap), line + gap.count("\n"), lists + gap.count("[") - gap.count("]")
        if ended and start == len(text):
            break
        if found := _decode(text, start, line, ended):
            yield line, found[0]
            start, line = found[1], line + text.count("\n", start, found[1])
            continue
        # As much again, so that a long object is not parsed anew for each chunk.
        more = file.read(max(CHUNK, len(text) - start))
        text, start, ended = text[start:], 0, not more
        try:
            text += decoder.decode(more, ended)
        except UnicodeDecodeError as error:
            line += text.count("\n") + error.object.count(b"\n", 0, error.start)
            raise InputError(f"line {line}: the text is not UTF-8. Save it as UTF-8.") from None
    if lists:
        raise InputError(f"line {line}: not valid JSON (a list is not closed). The file may be cut short.")


def _decode(text: str, start: int, line: int, ended: bool) -> tuple[dict[str, Any], int] | None:
    """The object at `start` and its end, or None if the rest of it may be yet to come."""
    try:
        value, end = _OBJECT.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # The longest token that a chunk's end can split is `-Infinity`, or an escape such as `\ud83d`.
        if not ended and (error.pos > len(text) - 12 or error.msg.startswith("Unterminated string")):
            return None
        line += text.count("\n", start, min(error.pos, len(text.rstrip()) - 1))
        fault = f"not valid JSON ({error.msg.removesuffix(' at')}). Correct or delete it"
    except RecursionError:
        fault = "a field is nested too deeply to be read. Delete that field"
    except ValueError:
        fault = "a number has too many digits to be read. Delete it, or put it in quotes"
    else:
        if isinstance(value, dict):
            return value, end
        fault = "not a JSON object. Each answer must be one, with `instance_id` and `response`"
    raise InputError(f"line {line}: {fault}.")
