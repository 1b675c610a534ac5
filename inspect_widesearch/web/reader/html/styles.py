"""Works out from an element's attributes, and the page's own <style>, how a browser would show it."""

import re
from collections.abc import Mapping
from functools import lru_cache

Attributes = Mapping[str, str]

_HIDING = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.I)
_SHOWING = re.compile(r"(?<![\w-])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)", re.I)
_WIDE_SCREEN = re.compile(r"min-(?:device-)?width|width\s*>", re.I)
_LONE_CLASS = re.compile(r"(?:^|,)\s*+(?:span)?\.([\w-]++)\s*+(?=,|$)")
_LAST_CLASS = re.compile(r"\.([\w-]++)\s*+(?=,|$)")
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "href")
_PANEL = re.compile(r"accordion|collaps|panel|answer|spoiler|\btab", re.I)
_DISPLAY = re.compile(
    r"display\s*:\s*(block|flex|grid|inline-block)|vertical-align\s*:\s*(super|sub)\b", re.I
)
_SHOWN_LIKE = {
    "block": "div",
    "flex": "div",
    "grid": "div",
    "inline-block": "label",
    "super": "sup",
    "sub": "sub",
}
_MENU = re.compile(
    r"(?<![a-z])(?:(?:top|main|site|sub)?(?:nav|navbar|navigation|menu)|dropdown|sidebar|breadcrumbs?|toc|header)"
    r"(?![a-z])",
    re.I,
)
_MAIN_IDS = {"content", "main", "main-content", "maincontent"}
_ROLES = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    "row": "tr",
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    "main": "main",
    "navigation": "nav",
}


class Styles:
    def __init__(self) -> None:
        # MediaWiki, Tailwind and Bootstrap hide these in style sheets of their own, which are not fetched.
        self._hidden_classes = {"sortkey", "hidden", "d-none"}
        self._shown_classes: set[str] = set()
        """These classes are shown on a wide screen, even if they are hidden on a phone."""
        self._controlled: set[str] = set()
        """These are the ids of the elements that some button or link opens."""

    def read_sheet(self, css: str) -> None:
        """Note the rules, such as `.key { display: none }`, that hide or show a class on a wide screen."""
        # This holds what stands before each open brace, which is a selector or a media query.
        around: list[str] = []
        for text, brace in re.findall(r"([^{}]*+)([{}]|$)", css):
            if brace == "{":
                around.append(text.rpartition("*/")[2].rpartition(";")[2])
                continue
            if len(around) == 1 and _HIDING.search(text):
                self._hidden_classes.update(_LONE_CLASS.findall(around[0]))
            elif len(around) == 2 and _WIDE_SCREEN.search(around[0]) and _SHOWING.search(text):
                self._shown_classes.update(_LAST_CLASS.findall(around[1]))
            del around[-1:]

    def note_control(self, attributes: Attributes) -> None:
        """Record the ids of the elements that this one opens, if it is a button or a link within the page."""
        for name in _CONTROLS:
            if name in attributes and (name != "href" or attributes[name].startswith("#")):
                self._controlled.update(attributes[name].replace("#", " ").split())

    def opens_on_click(self, attributes: Attributes) -> bool:
        """Return whether a hidden element is a tab or the panel of an accordion."""
        return attributes.get("id") in self._controlled or attributes.get("role") in ("tabpanel", "region")

    def hides(self, attributes: Attributes) -> bool:
        if "hidden" in attributes:
            return attributes["hidden"] != "until-found"
        if "style" in attributes and _hides(attributes["style"]):
            return True
        # Only a lone class counts: a second one, as in "tab active", may show the element again.
        name = attributes.get("class")
        return name in self._hidden_classes and name not in self._shown_classes and "style" not in attributes


@lru_cache(maxsize=1024)
def _hides(style: str) -> bool:
    return _HIDING.search(style) is not None


def keeps_its_place(attributes: Attributes) -> bool:
    """Return whether a hidden element still takes up its space.

    A cell with `visibility: hidden` is blank, and the next cell does not move into its column.
    """
    style = attributes.get("style", "").lower()
    return "visibility" in style and "display" not in style


def shown_like(tag: str, attributes: Attributes) -> str:
    """Return the plain tag that this element acts as, such as `tr` for <div role="row">."""
    if "role" in attributes and tag not in ("table", "tr", "td", "th", "a", "body"):
        tag = _ROLES.get(attributes["role"], tag)
    if tag != "span":
        return tag
    found = _DISPLAY.search(attributes.get("style", ""))
    return _SHOWN_LIKE[(found[1] or found[2]).lower()] if found else tag


def is_named_as_panel(attributes: Attributes, custom_tag: str = "") -> bool:
    return _PANEL.search(f"{custom_tag} {attributes.get('id', '')} {attributes.get('class', '')}") is not None


def is_main(tag: str, attributes: Attributes) -> bool:
    return tag == "main" or attributes.get("id") in _MAIN_IDS


def may_be_menu(tag: str, attributes: Attributes) -> bool:
    names = f"{attributes.get('id', '')} {attributes.get('class', '')}"
    return tag in ("header", "aside") or _MENU.search(names) is not None
