"""The descriptions of web_search and fetch that a model reads, in a task or from `widesearch serve`."""

from inspect_widesearch.web.fetcher import PAGE_CHARACTERS

MOST_HITS = 20

SEARCH = (
    "Search the web. Returns ranked hits, each with its title, its URL, its date if known and a snippet. "
    "A snippet is only a part of its page."
)
SEARCH_ARGUMENTS = {
    "query": "What to look for.",
    "count": f"How many hits to return, at most {MOST_HITS}.",
    "page": "Which page of hits: 2 for those that follow the first `count`.",
}

FETCH = f"""\
Fetch a web page as Markdown, with its tables and links. It also reads PDFs, spreadsheets (xlsx, xls, ods, \
CSV) and Word files (docx). This is not a search engine: it needs a URL. It runs no JavaScript, but it \
tells you when a page has data embedded for its scripts, and find looks there too.

One call returns at most {PAGE_CHARACTERS} characters. If there is more, the result ends with the \
start_index for the next call. To get a few facts or rows from a long page in one call, use find.

A merged cell is repeated in each row and column that it covers, and ^ marks a superscript. Links within a \
site may be relative to the page, and you can fetch them as they stand. You can also fetch a very long \
URL that is cut short with …, and find gives it whole. A repeated link is given only once."""
PLAIN_FETCH = "Fetch a web page as Markdown. This is not a search engine: it needs a URL."
FETCH_ARGUMENTS = {
    "url": "The page's URL, or a link from a page that you fetched.",
    "max_length": "The most characters to return.",
    "start_index": "Where to go on, as the last result for this page gave it.",
    "raw": "Use false. Only if a page came back without its content, fetch it again with true for its "
    "source.",
    "find": "Words to look for. Returns only the passages and table rows that hold them all, with their "
    "headings, table header and links. Put a phrase in double quotes. Leave empty for the whole page.",
}
