"""Lists the pages that a trial's agents were shown, leaving out the words that they wrote themselves."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from inspect_ai.model import ChatMessageAssistant

from inspect_widesearch.transcript.record import Call, Page, Transcript

_WEB_TOOLS = ("fetch", "web_search")
"""Tools with these names give back pages, and never what the model put in a file."""
_PAGE_HEAD = re.compile(r"^Contents of (\S+):$", re.MULTILINE)
"""mcp-server-fetch begins a page with this line. So do the results in our logs that have no excerpts."""
_URL = re.compile(r"https?://[^\s\"'<>\\|]+")
_QUERY_IN_URL = re.compile(r"[?&](?:q|query|search|wd|keyword)=([^&#\s\"']+)")
_WORD = re.compile(r"[^\W_]+")


class Shown(NamedTuple):
    by_call: dict[Call, list[Page]]
    """The pages that each call showed. A result whose URL is not known has its tool's name for one."""
    quotes: list[Page]
    """The passages that a provider's own search quoted."""
    complete: bool
    """False if the agent also read text that the transcript does not hold."""

    @property
    def pages(self) -> list[Page]:
        return [page for pages in self.by_call.values() for page in pages] + self.quotes


def read_shown(transcript: Transcript) -> Shown | None:
    """Return what the agents were shown, or None for an imported answer that came with no tool's result.

    A sub-agent's report, the result of `submit` and the output of `echo` are a model's own words.
    """
    own = _OwnWords()
    by_call: dict[Call, list[Page]] = {}
    for step in transcript.timeline:
        if isinstance(step, ChatMessageAssistant):
            own.add(step)
        elif step.kind in ("tool", "provider"):
            by_call[step] = _pages_of(step, own)
    quotes = [Page(c.url, f"# {c.title}\n{c.quote}") for c in transcript.citations if c.quote]
    if not (transcript.requests or any(by_call.values()) or quotes or transcript.hidden):
        return None
    return Shown(by_call, quotes, complete=not transcript.hidden)


class _OwnWords:
    """Remembers what the models have written so far, to tell when a tool only gives it back."""

    def __init__(self) -> None:
        self._lines: set[str] = set()
        self._words_in_calls: set[str] = set()
        """`echo`, or a later `cat`, may give these words back in another layout."""

    def add(self, reply: ChatMessageAssistant) -> None:
        self._lines.update(map(str.strip, reply.text.split("\n")))
        for call in reply.tool_calls or ():
            texts = list(_strings_in(call.arguments))
            self._lines.update(line.strip() for text in texts for line in text.split("\n"))
            if call.function not in _WEB_TOOLS:
                unescaped = re.sub(r"\\[nt]", " ", " ".join(texts))
                self._words_in_calls.update(_WORD.findall(unescaped.casefold()))

    def removed_from(self, text: str) -> str:
        return "\n".join(line for line in text.split("\n") if not self._is_own(line))

    def _is_own(self, line: str) -> bool:
        words = _WORD.findall(line.casefold())
        return bool(words) and (line.strip() in self._lines or self._words_in_calls.issuperset(words))


def _pages_of(call: Call, own: _OwnWords) -> list[Page]:
    result = call.result
    if result is None or result.error or not result.text:
        return []
    arguments = list(_strings_in(dict(call.arguments)))
    if result.pages is not None:
        return [Page(url, _without_queries(text, arguments)) for url, text in result.pages]
    head = _PAGE_HEAD.search(result.text, 0, 2000)
    asked_for = _URL.search(" ".join(arguments))
    text = _without_queries(_PAGE_HEAD.sub("", result.text, 1), arguments)
    if call.tool not in _WEB_TOOLS:
        text = own.removed_from(text)
    if head:
        return [Page(head[1], text)]
    return [Page(asked_for[0] if asked_for else call.tool, text)]


def _without_queries(text: str, arguments: list[str]) -> str:
    """Remove the query where a search engine repeats it: in quotes, after `Results for`, or in a title."""
    for argument in arguments:
        if argument.strip() and argument in text:
            query = re.escape(argument)
            text = re.sub(rf"(?m)(?<=[\"“']){query}(?=[\"”'])|(?:(?<=for )|(?<=: )){query}\W?$", "", text)
    for query in _QUERY_IN_URL.findall(" ".join(arguments)):
        text = text.replace(unquote_plus(query), "", 1)
    return text


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)
