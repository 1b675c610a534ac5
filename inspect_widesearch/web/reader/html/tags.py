"""Lists what each HTML tag means to the reader."""

from inspect_widesearch.web.reader.html.lines import LEVEL, LOWERED, RAISED

HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
CONTAINERS = {"div", "section", "article", "main", "nav", "header", "footer", "aside", "form", "ul", "ol"}
ROW_GROUPS = {"thead", "tbody", "tfoot"}
TABLE_PARTS = {"tr", "td", "th", "caption", *ROW_GROUPS}
BLOCKS = {
    *("p", "li", "dl", "dt", "dd", "hr", "pre", "blockquote", "center", "address", "figure", "figcaption"),
    *("details", "summary", "fieldset", "legend", "dialog", "table", *HEADINGS, *CONTAINERS, *TABLE_PARTS),
}
UNSHOWN = {
    *("script", "style", "title", "template", "iframe", "rp", "datalist", "noembed"),
    *("annotation", "annotation-xml", "desc", "metadata", "defs", "symbol"),  # These occur in MathML and SVG.
}
TITLES = {*HEADINGS, "dt", "button", "summary"}
"""A visitor may click one of these to open the hidden block after it."""
EMBEDS = {"iframe": "src", "frame": "src", "embed": "src", "object": "data"}
"""Each tag that embeds another page is given with the attribute that holds the page's URL."""

WRAPPED = {
    "sup": (RAISED, LEVEL),
    "sub": (LOWERED, LEVEL),
    "rt": ("(", ")"),
    "option": (" ", "; "),
    **dict.fromkeys(("s", "del", "strike"), ("~~", "~~")),
    # A form's controls, a formula's numbers and a chart's labels must not run into their neighbours.
    **dict.fromkeys(("button", "label", "textarea", "mn", "text", "tspan"), (" ", " ")),
}
"""Each tag is given with what is written before and after the element's words."""
