"""What a model is told of web_search and fetch, in a task, in an episode or by `widesearch serve`."""

from typing import Any, NamedTuple

from inspect_widesearch.web.fetcher import PAGE_CHARACTERS

MOST_HITS = 20
USUAL_COUNT = 10
PYTHON_TYPES = {"string": str, "integer": int, "boolean": bool}
"""This gives the Python type of an argument by its type in JSON Schema."""

SEARCH = (
    "Search the web. Returns ranked hits, each with its title, its URL, its date if known and a snippet. "
    "A snippet is only a part of its page."
)
_FETCH = f"""\
Fetch a web page as Markdown, with its tables and links. It also reads PDFs, spreadsheets (xlsx, xls, ods, \
CSV), Word files (docx) and Hangul files (HWP, HWPX). This is not a search engine: it needs a URL. It runs \
no JavaScript, but it tells you when a page has data embedded for its scripts, and find looks there too.

One call returns at most {PAGE_CHARACTERS} characters. If there is more, the result ends with the \
start_index for the next call. To get a few facts or rows from a long page in one call, use find.

A merged cell is repeated in each row and column that it covers, and ^ marks a superscript. Links within a \
site may be relative to the page, and you can fetch them as they stand. You can also fetch a very long \
URL that is cut short with …, and find gives it whole. A repeated link is given only once."""


class ToolDescription(NamedTuple):
    """A tool's name, what it does, and the JSON schema of each of its arguments."""

    name: str
    description: str
    arguments: dict[str, dict[str, Any]]

    @property
    def parameters(self) -> dict[str, Any]:
        """The JSON schema of a whole call, in which an argument that has a default may be left out."""
        required = [name for name, schema in self.arguments.items() if "default" not in schema]
        return {"type": "object", "properties": self.arguments, "required": required}


def argument(json_type: str, description: str, **keywords: object) -> dict[str, Any]:
    return {"type": json_type, "description": description, **keywords}


def describe_search(description: str, most_hits: int) -> ToolDescription:
    usual = min(USUAL_COUNT, most_hits)
    arguments = {
        "query": argument("string", "What to look for."),
        "count": argument("integer", f"How many hits to return, at most {most_hits}.", default=usual),
        "page": argument(
            "integer", "Which page of hits: 2 for those that follow the first `count`.", default=1
        ),
    }
    return ToolDescription("web_search", description, arguments)


FETCH = ToolDescription(
    "fetch",
    _FETCH,
    {
        "url": argument("string", "The page's URL, or a link from a page that you fetched."),
        "max_length": argument("integer", "The most characters to return.", default=PAGE_CHARACTERS),
        "start_index": argument(
            "integer", "Where to go on, as the last result for this page gave it.", default=0
        ),
        "raw": argument(
            "boolean",
            "Use false. Only if a page came back without its content, fetch it again with true for its "
            "source.",
            default=False,
        ),
        "find": argument(
            "string",
            "Words to look for. Returns only the passages and table rows that hold them all, with their "
            "headings, table header and links. Put a phrase in double quotes. Leave empty for the whole "
            "page.",
            default="",
        ),
    },
)
PLAIN_FETCH = ToolDescription(
    "fetch",
    "Fetch a web page as Markdown. This is not a search engine: it needs a URL.",
    {"url": FETCH.arguments["url"]},
)
"""This serves a web whose pages are all short. It costs a small model 400 fewer tokens than FETCH."""
