"""The web_search tool, which has the same arguments and the same form of results on every web."""

from inspect_ai.tool import ToolDef, ToolParams

from inspect_widesearch.tools.excerpts import recorded
from inspect_widesearch.tools.failures import as_failed_call
from inspect_widesearch.web import Session
from inspect_widesearch.web.descriptions import USUAL_COUNT


def search_tool(session: Session) -> ToolDef:
    async def web_search(query: str, count: int = USUAL_COUNT, page: int = 1) -> str:
        with as_failed_call():
            return recorded(await session.search_result(query, count, page))

    told = session.web.search_tool
    # Each hit has its own limit. Inspect's, of 16 KB, would cut ten Chinese hits in the middle.
    return ToolDef(
        web_search, told.name, told.description, ToolParams(**told.parameters), parallel=True, max_output=0
    )
