"""Writes a page as HTML, in its site's layout."""

from html import escape
from itertools import groupby

from inspect_widesearch.synthetic.pages import Block, Cell, Heading, Link, Noted, Page, Table

_HEAD = (
    '<!DOCTYPE html>\n<html lang="{language}"><head><meta charset="utf-8"><title>{title} - {site}</title>'
    "<style>body{{font-family:sans-serif;margin:2em}} td,th{{padding:.2em .6em}}</style></head>\n"
)
LAYOUTS = {
    "agency": "<body><header>{site}</header><nav>{above}</nav>\n"
    "<main><h1>{title}</h1>\n{body}</main><footer>{below}</footer></body>",
    "portal": '<body><nav class="breadcrumb">{site}{above}</nav>\n'
    '<div id="content"><div class="panel"><h2>{title}</h2>\n{body}</div></div>'
    '<div class="footer">{below}</div></body>',
    "wiki": '<body><div id="sidebar">{site}{above}</div>\n<div role="main"><h1 id="heading">{title}</h1>\n'
    '<div class="article-body">{body}</div></div><div role="contentinfo">{below}</div></body>',
    "magazine": '<body><header class="masthead">{site}{above}</header>\n'
    "<article><h1>{title}</h1>\n{body}</article><aside>{below}</aside>"
    "<script>window.views = (window.views || 0) + 1;</script></body>",
    "directory": '<body bgcolor="#ffffee"><center><font size="5">{site}</font>{above}</center><hr>\n'
    '<h1>{title}</h1><div class="ad" style="display:none">300 x 250</div>\n{body}<hr>{below}</body>',
}


def as_html(page: Page) -> bytes:
    site = page.site
    clutter = [f"<p>{escape(line)}</p>" for line in site.clutter]
    text = (_HEAD + LAYOUTS[site.layout] + "</html>\n").format(
        language=site.language,
        title=escape(page.title),
        site=escape(site.name),
        above="".join(clutter[:1]),
        below="".join(clutter[1:]),
        body="".join(f"{_block(block, page)}\n" for block in page.blocks),
    )
    return text.encode()


def _block(block: Block, page: Page) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"
    if isinstance(block, Heading):
        return f"<h3>{escape(block.text)}</h3>"
    if isinstance(block, Table):
        return _table(block, page) if block.header else _fact_box(block, page)
    return f"<ul>{''.join(f'<li>{_cell(link, page)}</li>' for link in block)}</ul>"


def _table(table: Table, page: Page) -> str:
    lines = []
    for first_cell, grouped in groupby(table.rows, key=lambda row: row[0]):
        rows = list(grouped)
        for position, row in enumerate(rows):
            cells = [f"<td>{_cell(cell, page)}</td>" for cell in row]
            if table.spans:
                cells[0] = "" if position else f'<td rowspan="{len(rows)}">{_cell(first_cell, page)}</td>'
            lines.append(f"<tr>{''.join(cells)}</tr>\n")
    head = "".join(f"<th>{escape(label)}</th>" for label in table.header)
    return f"<table><thead><tr>{head}</tr></thead>\n<tbody>{''.join(lines)}</tbody></table>"


def _fact_box(box: Table, page: Page) -> str:
    rows = [[_cell(cell, page) for cell in row] for row in box.rows]
    if page.site.layout == "portal":
        return f"<dl>{''.join(f'<dt>{label}</dt><dd>{value}</dd>' for label, value in rows)}</dl>"
    body = "".join(f'<tr><th scope="row">{label}</th><td>{value}</td></tr>' for label, value in rows)
    return f'<table class="infobox">{body}</table>'


def _cell(cell: Cell, page: Page) -> str:
    if isinstance(cell, Link):
        is_own = cell.url.startswith(page.site.url)
        target = f"/{cell.url.removeprefix(page.site.url)}" if is_own else cell.url
        return f'<a href="{escape(target)}">{escape(cell.text)}</a>'
    if isinstance(cell, Noted):
        return f"{escape(cell.text)}<sup>[{cell.note}]</sup>"
    return escape(cell)
