"""The web_search tool, which has the same arguments and the same form of results on every web."""

from inspect_ai.tool import ToolDef

from inspect_widesearch.tools.excerpts import recorded
from inspect_widesearch.tools.failures import as_failed_call
from inspect_widesearch.web import Session
from inspect_widesearch.web.descriptions import SEARCH_ARGUMENTS
from inspect_widesearch.web.hits import USUAL_COUNT


def search_tool(session: Session) -> ToolDef:
    async def web_search(query: str, count: int = USUAL_COUNT, page: int = 1) -> str:
        with as_failed_call():
            return recorded(await session.search_result(query, count, page))

    description = session.web.search_description
    # Each hit has its own limit. Inspect's, of 16 KB, would cut ten Chinese hits in the middle.
    return ToolDef(web_search, "web_search", description, SEARCH_ARGUMENTS, parallel=True, max_output=0)
