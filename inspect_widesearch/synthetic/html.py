"""A page as HTML, in its site's layout."""

from html import escape

from inspect_widesearch.synthetic.pages import Block, Link, Page, Table

_HEAD = (
    '<!DOCTYPE html>\n<html lang="{language}"><head><meta charset="utf-8"><title>{title} - {site}</title>'
    "<style>body{{font-family:sans-serif;margin:2em}} td,th{{padding:.2em .6em}}</style></head>\n"
)
LAYOUTS = {
    "agency": "<body><header>{home}</header>\n"
    "<main><h1>{title}</h1>\n{body}</main><footer>© {site}</footer></body>",
    "portal": '<body><nav><ol class="breadcrumb"><li>{home}</li></ol></nav>\n'
    '<div id="content"><div class="panel"><h2>{title}</h2>\n{body}</div></div></body>',
    "wiki": '<body><div id="sidebar">{home}</div>\n<div role="main"><h1 id="heading">{title}</h1>\n'
    '<div class="article-body">{body}</div></div></body>',
    "magazine": '<body><header class="masthead">{home}</header>\n<article><h1>{title}</h1>\n{body}</article>'
    "<script>window.views = (window.views || 0) + 1;</script></body>",
    "directory": '<body bgcolor="#ffffee"><center><font size="5">{home}</font></center><hr>\n'
    '<h1>{title}</h1><div class="ad" style="display:none">300 x 250</div>\n{body}<hr></body>',
}


def as_html(page: Page) -> bytes:
    site = page.site
    text = (_HEAD + LAYOUTS[site.layout] + "</html>\n").format(
        language=site.language,
        title=escape(page.title),
        site=escape(site.name),
        home=_cell(Link(site.name, site.address), page),
        body="".join(f"{_block(block, page)}\n" for block in page.blocks),
    )
    return text.encode()


def _block(block: Block, page: Page) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"
    if not isinstance(block, Table):
        return f"<ul>{''.join(f'<li>{_cell(link, page)}</li>' for link in block)}</ul>"
    rows = [[_cell(cell, page) for cell in row] for row in block.rows]
    if block.header:
        head = "".join(f"<th>{escape(label)}</th>" for label in block.header)
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in rows)
        return f"<table><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>"
    if page.site.layout == "portal":
        return f"<dl>{''.join(f'<dt>{label}</dt><dd>{value}</dd>' for label, value in rows)}</dl>"
    body = "".join(f'<tr><th scope="row">{label}</th><td>{value}</td></tr>' for label, value in rows)
    return f'<table class="infobox">{body}</table>'


def _cell(cell: str | Link, page: Page) -> str:
    if isinstance(cell, str):
        return escape(cell)
    return f'<a href="/{escape(cell.address.removeprefix(page.site.address))}">{escape(cell.text)}</a>'
