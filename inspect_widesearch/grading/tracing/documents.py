"""Decides once whether a document is JSON, HTML, CSV, TSV or plain text, and gives its lines as Markdown."""

import csv
import html
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_widesearch._util.text import remove_lone_surrogates, remove_thousands_separators

_SEARCH_HIT = re.compile(r"^\d{1,4}\. (.*)\n(https?://\S+)$", re.MULTILINE)
_LINES_THAT_DECIDE = 60
_LONGEST_ROW = 5_000
_LONGEST_FIELD = 200
"""A longer string in JSON is read as running text, and not as a cell."""

_QUOTED_FIELD = re.compile(r'"[^"]*+"')
_SIGN_OF_PROSE = re.compile(r", |[|。！？]")
_PLAIN_NUMBER = re.compile(r"(?![12]\d{3}$)[-+]?[\d.,]++%?")
_JSON_TOKEN = re.compile(r'(?P<key>"(?:[^"\\]++|\\.)*+")\s*+:|"(?:[^"\\]++|\\.)*+"|[{}\[\]]|[^\s,{}\[\]"]++')

_HTML_END_TAG = re.compile(r"</(?:td|p|div|li)>", re.IGNORECASE)
_HTML_BOUNDARY = re.compile(r"<(/?)(tr|table|p|div|li|dd|h[1-6]|title)\b[^<>]*+>", re.IGNORECASE)
_HTML_CELL_END = re.compile(r"</t[dh]>", re.IGNORECASE)
_HTML_MARK = re.compile(r"(?<=\d)<su[pb]\b[^<>]*+>[^<>]*+|<br\b[^<>]*+>", re.IGNORECASE)
_HTML_TAGS = re.compile(r"(?:<[a-z/!][^<>]*+>)++", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    """The line as Markdown. For example, the CSV row `Arle,12,120` is `|Arle|12|120|`."""
    source: str = ""
    """The document's own characters, if they differ from `text`."""


class Document(NamedTuple):
    url: str
    lines: list[Line]


_HEADER_RULE = Line("|---|")


def read_documents(url: str, text: str, checkpoint: Callable[[], None]) -> list[Document]:
    """Return the documents in a tool's result. A list of search hits, as text or JSON, holds several."""
    if _is_json(text):
        return _JsonReader(url, text, checkpoint).documents()
    first_hit = _SEARCH_HIT.search(text, 0, 2_000) if "\nhttp" in text else None
    # A page may have a numbered list of URLs too, but only a search result begins with one.
    if not first_hit or text.count("\n", 0, first_hit.start()) > 3:
        return [Document(url, _read_lines(text))]
    before, *parts = _SEARCH_HIT.split(text)
    documents = [Document(url, _read_lines(before))]
    for title, hit_url, snippet in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        documents.append(Document(hit_url, [Line(f"# {title}"), *_read_lines(snippet)]))
    return documents


def _read_lines(text: str) -> list[Line]:
    if "</" in text and len(_HTML_END_TAG.findall(text, 0, 100_000)) > 3:
        return list(_html_lines(text))
    delimiters = ["\t"] if "\t" in text else []
    # Prose has a space after nearly every comma, and need not be examined further.
    if 3 * text.count(", ") < 2 * text.count(","):
        delimiters.append(",")
    for delimiter in delimiters:
        lines = [line for line in text.splitlines() if line.strip()]
        width = _table_width(lines, delimiter)
        if width:
            return list(_delimited_lines(lines, delimiter, width))
    # Some search services run a page's lines together.
    return [Line(line) for line in map(str.strip, text.replace(" ## ", "\n## ").splitlines()) if line]


def _row(cells: Iterable[str], source: str) -> Line:
    return Line(f"|{'|'.join(cell.replace('|', '/') for cell in cells)}|", source)


def _fields(line: str, delimiter: str) -> list[str]:
    if delimiter not in line or len(line) > _LONGEST_ROW:
        return [line]
    if delimiter == "\t":
        return line.split("\t")
    return next(csv.reader([line]))


def _table_width(lines: list[str], delimiter: str) -> int | None:
    """Return the number of columns if most lines are rows with this delimiter, and otherwise None."""
    sample = [line for line in lines[:_LINES_THAT_DECIDE] if not line.startswith(("# ", "```", "[...]"))]
    rows = [line for line in sample if delimiter in line.strip() and _may_be_row(line, delimiter)]
    if not rows:
        return None
    width, count = Counter(len(_fields(line, delimiter)) for line in rows).most_common(1)[0]
    if width < 2 or 2 * count < len(sample):
        return None
    if delimiter == "\t":
        return width
    # Neither `12,345 to 23,456` nor a lone `Arle 4,2` is a table.
    has_delimiter = any("," in remove_thousands_separators(line) for line in rows)
    only_decimal_commas = width == 2 and all(re.search(r"\d,\d", line) for line in rows)
    is_lone_pair = width == 2 and count == 1
    return width if has_delimiter and not only_decimal_commas and not is_lone_pair else None


def _may_be_row(line: str, delimiter: str) -> bool:
    if delimiter == "\t":
        return "|" not in line
    return not _SIGN_OF_PROSE.search(_QUOTED_FIELD.sub("", line))


def _delimited_lines(lines: list[str], delimiter: str, width: int) -> Iterator[Line]:
    """Yield the rows of CSV or TSV. Lines above the first full row, such as a title, stay as they are."""
    has_begun = False
    for line in lines:
        fields = _fields(line, delimiter)
        if len(fields) == 1 or (len(fields) != width and not has_begun):
            yield Line(line.strip())
            continue
        yield _row(fields, line.strip())
        # The second part of a long file begins with data, and has no header.
        if not has_begun and not any(_PLAIN_NUMBER.fullmatch(text.strip()) for text in fields):
            yield _HEADER_RULE
        has_begun = True


def _html_lines(text: str) -> Iterator[Line]:
    start = 0
    in_row = False
    for tag in _HTML_BOUNDARY.finditer(text):
        name = tag[2].lower()
        is_end_tag = bool(tag[1])
        if in_row and name not in ("tr", "table"):
            continue
        is_heading = is_end_tag and (name == "title" or name[0] == "h")
        yield from _html_block(text[start : tag.start()].strip(), is_heading)
        start = tag.end()
        in_row = name == "tr" and not is_end_tag
    yield from _html_block(text[start:].strip(), is_heading=False)


def _html_block(source: str, is_heading: bool) -> Iterator[Line]:
    *cells, rest = map(_html_text, _HTML_CELL_END.split(source))
    if cells:
        yield _row(cells, source)
        if "</td" not in source.lower():
            yield _HEADER_RULE
    if rest:
        yield Line(f"## {rest}" if is_heading else rest, source)


def _html_text(source: str) -> str:
    def gap(tags: re.Match[str]) -> str:
        """Keep two numbers apart if only tags stand between them."""
        neighbours = tags.string[tags.start() - 1 : tags.start()] + tags.string[tags.end() : tags.end() + 1]
        return " " if neighbours.isdigit() else ""

    return " ".join(html.unescape(_HTML_TAGS.sub(gap, _HTML_MARK.sub(" ", source))).split())


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


class _Field(NamedTuple):
    key: str
    value: str
    start: int
    end: int


@dataclass
class _Container:
    """A JSON object or array, with the strings and numbers that stand directly in it."""

    key: str
    parent: "_Container | None"
    fields: list[_Field] = field(default_factory=list)
    url: str = ""


class _JsonReader:
    """Reads valid JSON token by token, since `json.loads` does not say where a value stood.

    An object's short values become a table row under its keys. A long value, such as the content of a search
    hit, becomes text under the object's title.
    """

    def __init__(self, url: str, text: str, checkpoint: Callable[[], None]) -> None:
        self._checkpoint = checkpoint
        self._url = url
        self._text = text

    def documents(self) -> list[Document]:
        documents: list[Document] = []
        header = None
        for container in self._containers():
            self._checkpoint()
            named = {each.key: each.value for each in container.fields}
            inherited_url = container.parent.url if container.parent else self._url
            container.url = named.get("url") or named.get("link") or inherited_url
            cells = [each for each in container.fields if _is_cell(each)]
            texts = [each.value for each in container.fields if not _is_cell(each)]
            keys = [each.key for each in cells]
            title = named.get("title") or container.key
            # Objects that follow each other with the same keys are the rows of one table.
            if title or texts or keys != header or documents[-1].url != container.url:
                documents.append(Document(container.url, [Line(f"# {title}")] if title else []))
                header = None
            lines = documents[-1].lines
            if cells:
                source = self._text[cells[0].start : cells[-1].end]
                if header is None and any(keys):
                    lines += [_row(keys, source), _HEADER_RULE]
                lines.append(_row((each.value for each in cells), source))
                header = keys
            for text in texts:
                lines += _read_lines(text)
        return documents

    def _containers(self) -> list[_Container]:
        containers: list[_Container] = []
        inner: _Container | None = None
        key: re.Match[str] | None = None
        for token in _JSON_TOKEN.finditer(self._text):
            if token["key"]:
                key = token
                continue
            name = _json_text(key["key"]) if key else ""
            if token[0] in ("{", "["):
                self._checkpoint()
                inner = _Container(name, inner)
                containers.append(inner)
            elif inner and token[0] in ("}", "]"):
                inner = inner.parent
            elif inner:
                inner.fields.append(_Field(name, _json_text(token[0]), (key or token).start(), token.end()))
            key = None
        return containers


def _is_cell(each: _Field) -> bool:
    """Return whether a value is short. A string of several words in an array is a line of its own."""
    is_list_item = not each.key and each.value.count(" ") > 2
    return len(each.value) < _LONGEST_FIELD and "\n" not in each.value and not is_list_item


def _json_text(token: str) -> str:
    if token == "null":
        return ""
    return remove_lone_surrogates(json.loads(token)) if token.startswith('"') else token
