"""Turns HTML into lines in one pass over the parser's events.

No tree is built, so tags that are never closed lose no text. An element that has work to do at its end is a
generator, which runs up to its `yield` at the start tag and finishes at the end tag.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

from lxml import etree

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.web.reader.html import gaps, tags
from inspect_widesearch.web.reader.html.cells import HtmlCell
from inspect_widesearch.web.reader.html.lines import MARKS, PICTURE, PICTURE_END, Lines, Region
from inspect_widesearch.web.reader.html.pager import Pager, script_of
from inspect_widesearch.web.reader.html.styles import (
    Attributes,
    Styles,
    is_main,
    is_named_as_panel,
    keeps_its_place,
    may_be_menu,
    shown_like,
)
from inspect_widesearch.web.reader.html.tables import CopyBudget, HtmlTable
from inspect_widesearch.web.reader.links import Links

Element = Iterator[None]

IN_COMMENT = (
    "(The next table stands in a comment of the page's source. A script may show it, or it may be old.)"
)

_NUMBER = re.compile(r"\s*\+?(-?[0-9]{1,9})")
_REFRESH = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_PIECE = re.compile(rb".{1,16000}[^<]*", re.S)
_WITHOUT_MARKS = str.maketrans("", "", MARKS)
_ROWS = {"tr", *tags.ROW_GROUPS}
_MAX_DEPTH = 5000
_MAX_NESTING = 20
_SOME_TEXT = 500
"""A block with at least this many characters is content, rather than a label or a notice."""


class Walked(NamedTuple):
    title: str
    lines: Lines
    scripts: list[tuple[str, str, str]]
    """Each script is given as its id, its type and its text."""
    pager: Pager


def walk(html: str, links: Links) -> Walked:
    walker = _Walker(links, len(html))
    walker.parse(remove_lone_surrogates(html).encode().translate(None, MARKS.encode()))
    walker.finish()
    return Walked(walker.title, walker.lines, walker.scripts, walker.pager)


@dataclass
class _List:
    number: int | None
    """This is the next item's number, or None in a list without numbers."""
    step: int = 1
    starts: list[int] = field(default_factory=list)
    """These are the indexes in `Lines.done` of each item's first line."""


class _Walker:
    def __init__(self, links: Links, size: int) -> None:
        self.links = links
        self.lines = Lines()
        self.styles = Styles()
        self.budget = CopyBudget(1_000_000 + 4 * size)
        self.data = self.lines.words.append
        self.title = ""
        self.unshown = False
        self.path: list[str] = []
        """The path holds the tags of all open elements, the outermost first."""
        self.open: list[tuple[int, Element]] = []
        """These generators wait for an end tag, each with the depth of its element."""
        self.lists: list[_List] = []
        self.tables: list[tuple[int, HtmlTable]] = []
        """These are the open tables, each with its index in `open`."""
        self.scripts: list[tuple[str, str, str]] = []
        self.pager = Pager()
        self.flexboxes: set[int] = set()
        """These are the depths of the open elements whose children are each a box of their own."""
        self.just_ended = ""
        """This is the last tag that ended, or "" if another has started since."""
        self.content_starts = 0
        """This many characters had been read when the main content began."""
        self.landmarks = 0
        """This counts the <h1> and <main> elements. A block that holds one is not a menu."""
        self.tables_seen = 0
        self.open_items = 0

    def parse(self, html: bytes) -> None:
        target = SimpleNamespace(
            start=self.start, end=self.end, data=self.data, comment=self.comment, close=str
        )
        parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
        outer = len(self.path)
        for piece in _PIECE.finditer(html or b" "):
            parser.feed(piece[0])
            # The parser looks through all open elements for each stray end tag, so their number is limited.
            if len(self.path) - outer > _MAX_DEPTH:
                too_deep = self.path[outer + _MAX_DEPTH // 10 :]
                parser.feed("".join(f"</{tag}>" for tag in reversed(too_deep)).encode())
        parser.close()

    def start(self, tag: str, attributes: Attributes) -> None:
        self.path.append(tag)
        if self.unshown:
            return
        hidden = False
        if attributes:
            tag = shown_like(tag, attributes)
            hidden = self.styles.hides(attributes)
            if hidden and self._is_panel(tag, attributes):
                hidden = False
                tag = "div" if _is_custom(tag) else tag
            self.styles.note_control(attributes)
            if gaps.is_flex(attributes):
                self.flexboxes.add(len(self.path))
        if tag in tags.BLOCKS:
            self._start_block(tag, attributes, hidden)
        elif hidden and _is_custom(tag) and (self._in_cell() or not self.tables):
            self._begin(self._folded_custom())
        elif hidden and tag not in ("html", "body"):
            self._begin(self._unshown(tag, attributes))
        else:
            self._start_inline(tag, attributes)
        self.just_ended = ""

    def end(self, tag: str) -> None:
        while self.open and self.open[-1][0] == len(self.path):
            next(self.open.pop()[1], None)
        self.flexboxes.discard(len(self.path))
        self.just_ended = tag
        del self.path[-1:]
        if tag in _ROWS and self.tables and not self.unshown and not self._in_cell():
            _, table = self.tables[-1]
            table.end_row()
            if tag != "tr":
                table.start_group(is_head=False, hidden=False)

    def comment(self, text: str) -> None:
        """Read a table that stands in a comment, as most do on the Sports Reference sites."""
        start, end = text.find("<table"), text.rfind("</table>")
        has_table = 0 <= start < end and text.count("<tr") > 1
        # "[if" starts a copy for Outlook or Internet Explorer. Inside a table, a second would end the first.
        if has_table and not (self.unshown or self.tables or text.startswith("[if")):
            self.lines.end_line()
            self.data(IN_COMMENT)
            self.parse(text[start:end].replace("<!--", "").encode())

    def finish(self) -> None:
        self._end_down_to(0)
        self.lines.end_line()

    def _in_cell(self) -> bool:
        """Return whether a cell of the innermost open table is being read."""
        if not self.tables:
            return False
        _, table = self.tables[-1]
        return table.in_cell

    def _is_panel(self, tag: str, attributes: Attributes) -> bool:
        """Return whether a click shows this hidden element. In a cell it is more likely a sort key."""
        if self.styles.opens_on_click(attributes):
            return True
        if self._in_cell():
            return False
        if _is_custom(tag):
            return is_named_as_panel(attributes, tag)
        if tag not in tags.BLOCKS or tag in tags.TABLE_PARTS:
            return False
        return self.just_ended in tags.TITLES or is_named_as_panel(attributes)

    def _begin(self, element: Element) -> None:
        next(element)
        self.open.append((len(self.path), element))

    def _end_down_to(self, count: int) -> None:
        """End the innermost elements, until only `count` generators are left in `open`."""
        while len(self.open) > count:
            next(self.open.pop()[1], None)

    def _start_inline(self, tag: str, attributes: Attributes) -> None:
        kind = gaps.kind_of(tag, attributes, in_flex=len(self.path) - 1 in self.flexboxes)
        if kind is not None:
            self._begin(self._wrapped(gaps.OPENS + kind, kind + gaps.CLOSES))
        if tag in ("a", "area"):
            if url := self.links.resolve(attributes.get("href", "")):
                label = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt", "")
                self._begin(self._link(url, label))
            else:
                script = script_of(attributes)
                if script is not None:
                    self._begin(self._scripted_link(script))
        elif tag == "br":
            if self.lines.in_link or "#" in self.lines.marker:
                self.data(" ")  # A link or a heading must stay on one line.
            else:
                self.lines.end_line()
        elif tag in ("img", "svg"):
            if description := attributes.get("alt") or attributes.get("aria-label"):
                self.data(f" {PICTURE}{description}{PICTURE_END} ")
        elif tag == "title" and "svg" in self.path[-4:]:
            self._begin(self._wrapped(f" {PICTURE}", f"{PICTURE_END} "))
            return
        elif tag in tags.WRAPPED:
            self._begin(self._wrapped(*tags.WRAPPED[tag]))
        elif tag == "base":
            self.links.rebase(attributes.get("href", ""))
        elif tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            if found := _REFRESH.match(attributes.get("content", "")):
                self._point_to("This page redirects to another", found[1])
        elif tag in tags.EMBEDS:
            self._point_to(
                "Embedded page", attributes.get(tags.EMBEDS[tag]) or attributes.get("data-src", "")
            )
        is_shadow_root = "shadowrootmode" in attributes or "shadowroot" in attributes
        if tag in tags.UNSHOWN and not is_shadow_root:
            self._begin(self._unshown(tag, attributes))

    def _start_block(self, tag: str, attributes: Attributes, hidden: bool) -> None:
        self.lines.end_line()
        if tag in tags.TABLE_PARTS and self.tables:
            self._start_table_part(tag, attributes, hidden)
            return
        if tag == "table" and self.tables and (not self._in_cell() or len(self.tables) > _MAX_NESTING):
            self._end_down_to(self.tables[-1][0])  # The last table was never closed.
        if hidden:
            self._begin(self._folded())
        if tag in tags.CONTAINERS and (attributes or tag not in ("div", "ul", "ol")):
            self._start_region(tag, attributes)
        if tag == "table":
            self._begin(self._table())
        elif tag in ("ul", "ol"):
            self._begin(self._list(tag, attributes))
        elif tag in ("li", "article"):
            self._begin(self._item(self._item_marker(attributes) if tag == "li" else ""))
        elif tag == "pre":
            self._begin(self._verbatim())
        else:
            if tag == "h1":
                self.landmarks += 1
            self._begin(self._block(tags.HEADINGS.get(tag, "")))

    def _block(self, marker: str) -> Element:
        self.lines.marker = marker or self.lines.marker
        yield
        self.lines.end_line()
        if marker:
            self.lines.marker = ""

    def _item(self, marker: str) -> Element:
        self.open_items += 1
        yield from self._block(marker)
        self.open_items -= 1

    def _verbatim(self) -> Element:
        was_verbatim = self.lines.verbatim
        self.lines.verbatim = True
        yield
        self.lines.end_line()
        self.lines.verbatim = was_verbatim

    def _link(self, url: str, label: str) -> Element:
        self.lines.start_link(url, label)
        yield
        self.lines.end_link()

    def _scripted_link(self, script: str) -> Element:
        start = len(self.lines.words)
        yield
        label = "".join(self.lines.words[start : start + 20]).translate(_WITHOUT_MARKS)
        self.pager.add(label.strip(), script)

    def _point_to(self, label: str, href: str) -> None:
        if url := self.links.resolve(href):
            self.data(f" [{label}]({url}) ")

    def _wrapped(self, before: str, after: str) -> Element:
        self.data(before)
        yield
        self.data(after)

    def _unshown(self, tag: str, attributes: Attributes) -> Element:
        """Drop the element's text from the page, but record it if it is a style sheet, script or title."""
        start = len(self.lines.words)
        self.unshown = True
        yield
        if tag == "style":
            self.styles.read_sheet("".join(self.lines.words[start:]))
        elif tag == "script":
            text = "".join(self.lines.words[start:])
            self.scripts.append((attributes.get("id", ""), attributes.get("type", "").lower(), text))
        elif tag == "title":
            self.title = self.title or " ".join("".join(self.lines.words[start:]).split())
        del self.lines.words[start:]
        self.unshown = False

    def _folded(self) -> Element:
        """Drop a hidden block, unless it is what a click would show: a long text, a menu or a table."""
        lines = self.lines
        start = len(lines.done)
        characters_before = lines.characters
        links_before = lines.links
        tables_before = self.tables_seen
        yield
        is_long = lines.characters - characters_before >= _SOME_TEXT
        is_menu = lines.links - links_before >= 2
        has_table = self.tables_seen > tables_before
        if not (is_long or is_menu or has_table):
            lines.take_from(start)

    def _folded_custom(self) -> Element:
        """Drop a hidden custom element, unless it holds a table or a long text, as a tab does.

        Unlike a block, it may stand within a sentence or a number, which must stay whole if it is dropped.
        """
        lines = self.lines
        unfinished = lines.set_aside()
        start = len(lines.done)
        characters_before = lines.characters
        tables_before = self.tables_seen
        yield
        content = lines.take_from(start)
        lines.resume(unfinished)
        is_long = lines.characters - characters_before >= _SOME_TEXT
        if is_long or self.tables_seen > tables_before:
            lines.end_line()
            lines.done += content
        else:
            lines.characters = characters_before

    def _start_region(self, tag: str, attributes: Attributes) -> None:
        if is_main(tag, attributes):
            self.landmarks += 1
            self.content_starts = self.lines.characters
            self._begin(self._region(Region(self.lines.region, is_main=True)))
        elif self.open_items:
            pass  # The header or the links of one item in a listing stay with that item.
        elif tag == "nav" or (self._before_content() and may_be_menu(tag, attributes)):
            self._begin(self._menu(declared=tag == "nav"))

    def _before_content(self) -> bool:
        return self.lines.characters - self.content_starts < _SOME_TEXT

    def _region(self, region: Region) -> Element:
        outer = self.lines.region
        start = self.lines.characters
        self.lines.enter(region)
        yield
        self.lines.end_line()
        self.lines.region = outer
        if region.is_navigation:
            self.lines.characters = start

    def _menu(self, declared: bool) -> Element:
        """Read a block that may be navigation, which is then moved behind the content.

        A <nav>, which is `declared`, is navigation if it comes before the content or is long. A block that is
        only named like a menu must be mostly links, and hold no table and no landmark.
        """
        lines = self.lines
        is_early = self._before_content()
        characters_before = lines.characters
        linked_before = lines.linked_characters
        urls_before = lines.url_characters
        links_before = lines.links
        content_before = self.landmarks + self.tables_seen
        region = Region(lines.region)
        inner = self._region(region)
        yield next(inner)
        lines.end_line()
        characters = lines.characters - characters_before
        if declared:
            region.is_navigation = is_early or characters >= _SOME_TEXT
        else:
            visible = characters - (lines.url_characters - urls_before)
            linked = lines.linked_characters - linked_before
            is_mostly_links = lines.links - links_before > 2 and 2 * linked > visible
            region.is_navigation = is_mostly_links and self.landmarks + self.tables_seen == content_before
        next(inner, None)

    def _list(self, tag: str, attributes: Attributes) -> Element:
        counts_down = tag == "ol" and "reversed" in attributes
        first = _number(attributes, "start", 1) if tag == "ol" else None
        items = _List(first, step=-1 if counts_down else 1)
        self.lists.append(items)
        yield
        self.lines.end_line()
        self.lists.pop()
        # A reversed list without a start counts down to 1, so its numbers are known only at its end.
        if counts_down and "start" not in attributes:
            for number, start in enumerate(reversed(items.starts), 1):
                for line in self.lines.done[start : start + 1]:
                    line.marker = re.sub(r"-?\d+", str(number), line.marker)

    def _item_marker(self, attributes: Attributes) -> str:
        indent = "  " * min(len(self.lists) - 1, 8)
        items = self.lists[-1] if self.lists else None
        if items is None or items.number is None:
            return f"{indent}- "
        number = _number(attributes, "value", items.number)
        items.number = number + items.step
        items.starts.append(len(self.lines.done))
        return f"{indent}{number}. "

    def _table(self) -> Element:
        table = HtmlTable(self.lines.region, self.budget)
        self.lines.marker = ""
        self.tables.append((len(self.open), table))
        yield
        self.lines.end_line()
        self.tables.pop()
        if len(table.rows) > 1:
            self.tables_seen += 1
        self.lines.done += table.lines()

    def _start_table_part(self, tag: str, attributes: Attributes, hidden: bool) -> None:
        place, table = self.tables[-1]
        # As in a browser, <td><b>1<td>2 is two cells.
        self._end_down_to(place + 1)
        if tag in tags.ROW_GROUPS:
            table.start_group(tag == "thead", hidden)
        elif tag == "tr":
            row = table.start_row(hidden)
            if attributes:
                row.index = _optional_number(attributes, "aria-rowindex")
                row.first_column = _optional_number(attributes, "aria-colindex")
                # AG Grid's own index is surer: the parts of its pinned rows may differ in `aria-rowindex`.
                own_index = attributes.get("row-index")
                row.key = f"own {own_index}" if own_index else attributes.get("aria-rowindex", "")
        else:
            self._begin(self._cell(table, tag, attributes, hidden))

    def _cell(self, table: HtmlTable, tag: str, attributes: Attributes, hidden: bool) -> Element:
        start = len(self.lines.done)
        table.in_cell = True
        yield
        lines = self.lines.take_from(start)
        table.in_cell = False
        if hidden and not keeps_its_place(attributes):
            return
        if tag == "caption":
            table.caption = " ".join(line.text.replace("\n", " ") for line in lines)
            return
        cell = HtmlCell([] if hidden else lines, tag == "th", across=1, down=1)
        if attributes:
            cell.across = max(_number(attributes, "colspan", _number(attributes, "aria-colspan", 1)), 1)
            down = _number(attributes, "rowspan", _number(attributes, "aria-rowspan", 1))
            cell.down = down if down >= 0 else 1
            cell.column = _optional_number(attributes, "aria-colindex")
        table.add(cell)


def _is_custom(tag: str) -> bool:
    """Return whether the tag is a page's own, such as <sl-tab-panel>."""
    return "-" in tag and tag not in tags.UNSHOWN


def _number(attributes: Attributes, name: str, default: int) -> int:
    number = _optional_number(attributes, name)
    return default if number is None else number


def _optional_number(attributes: Attributes, name: str) -> int | None:
    """Return an attribute's number as a browser reads it: "2;" is 2, and "²" is no number."""
    found = _NUMBER.match(attributes[name]) if name in attributes else None
    return int(found[1]) if found else None
