"""`python -m mcp_server_fetch`, with a better page reader. This source is run by `python -c` in the sandbox.

By itself the server needs Node.js to keep links, and then drops navigation and some tables. It also
ignores a charset in `<meta>`, and waits for ever on a page that never ends.
"""

import asyncio
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin

import httpx
from bs4 import BeautifulSoup
from markdownify import ATX, MarkdownConverter
from mcp.server.mcpserver.exceptions import ToolError
from mcp_server_fetch import main, server
from w3lib.encoding import html_to_unicode

MAX_BYTES = 20_000_000


class Page(str):
    """A page's text, with the address that its links are relative to. Serves the server as a response."""

    url: str
    status_code: int
    headers: httpx.Headers

    @property
    def text(self) -> "Page":
        return self


class Client(httpx.AsyncClient):
    seconds = 120.0

    async def get(self, url: Any, **options: Any) -> Any:
        body = bytearray()
        try:
            async with asyncio.timeout(self.seconds), self.stream("GET", url, **options) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise ToolError(f"{url} is over {MAX_BYTES:,} bytes. Download it with curl instead.")
        except TimeoutError:
            raise ToolError(f"{url} did not finish loading in {self.seconds:g} seconds.") from None
        page = Page(html_to_unicode(response.headers.get("content-type"), bytes(body))[1])
        page.url, page.status_code, page.headers = str(response.url), response.status_code, response.headers
        return page


# A long page is asked for once for each of its parts.
@lru_cache(maxsize=4)
def to_markdown(html: str, url: str) -> str:
    soup = BeautifulSoup(html, "lxml")
    for element in soup(["script", "style", "svg", "template"]):
        element.decompose()
    for image in soup("img"):
        image.replace_with(str(image.get("alt") or ""))
    for link in soup(["base", "a"], href=True):
        del link["title"]
        with suppress(ValueError):
            link["href"] = urljoin(url, str(link["href"]))
            url = str(link["href"]) if link.name == "base" else url
    converter = MarkdownConverter(
        heading_style=ATX, escape_underscores=False, escape_asterisks=False, table_infer_header=True
    )
    try:
        return converter.convert_soup(soup).strip()
    except RecursionError:
        return soup.get_text("\n", strip=True)


def extract(page: Page) -> str:
    return to_markdown(page, page.url) or "<error>The page has no text. Scripts may build it.</error>"


if __name__ == "__main__":
    Client.seconds = float(sys.argv.pop(1))
    # Loading the certificates takes longer than many a page, so it is done once.
    trust = httpx.create_ssl_context()
    server.make_client = lambda proxy_url: Client(proxy=proxy_url, verify=trust)
    server.extract_content_from_html = extract
    main()
