"""Search hits as the model reads them: the same text, whoever found them."""

from collections.abc import Iterable

from inspect_widesearch.web.interface import Hit

NO_HITS = "No hits."
"""How the result of a search that found nothing begins."""
USUAL_COUNT, MOST_HITS = 10, 20
TITLE_CHARACTERS, ADDRESS_CHARACTERS, SNIPPET_CHARACTERS = 200, 2000, 4000


def show_hits(hits: Iterable[Hit], first_rank: int) -> str:
    return "\n\n".join(_show(rank, hit) for rank, hit in enumerate(hits, first_rank))


def one_line(text: str) -> str:
    """Also replaces half an emoji, which cannot be sent on as JSON."""
    return " ".join(text.encode(errors="replace").decode().split())


def _show(rank: int, hit: Hit) -> str:
    # Snippets often hold tables, whose rows must stay apart. Indented, no line can pose as another hit.
    snippet = "\n  ".join(filter(None, map(one_line, hit.snippet.splitlines())))
    lines = [
        f"{rank}. {_cut(one_line(hit.title), TITLE_CHARACTERS) or '(no title)'}",
        _cut(one_line(hit.url), ADDRESS_CHARACTERS),
        hit.date and f"Date: {_cut(one_line(hit.date), 40)}",
        _cut(snippet, SNIPPET_CHARACTERS),
    ]
    return "\n".join(filter(None, lines))


def _cut(text: str, limit: int) -> str:
    """Between words if there are any near, since half a number would be a wrong one."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit - 30, limit + 1)
    return f"{text[: limit if space < 0 else space].rstrip()}…"
