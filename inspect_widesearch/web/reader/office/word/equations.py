"""Writes Word's equations (Office Math) on one line, as in `(a+b)/2` or `x^2`."""

import re

from inspect_widesearch.web.reader.office.word.package import Element, M, is_on, name_of

_ONE_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d]|\([^()]*\)")


def linear(element: Element | None) -> str:
    """Return an equation, or a part of one, as text."""
    if element is None:
        return ""
    name = name_of(element)
    if name == "t":
        return str(element.text or "")
    if name.endswith("Pr") or name in ("del", "moveFrom") or is_on(element, "rPr", "vanish"):
        return ""
    structure = _structure(element, name) if element.tag.startswith(M) else None
    if structure is not None:
        return structure
    return "".join(map(linear, element))


def _structure(element: Element, name: str) -> str | None:
    """Return the text of a fraction, a root or the like, or None if the element only holds a row of terms."""

    def part(part_name: str) -> str:
        return linear(element.find(M + part_name)).strip()

    def parts(part_name: str) -> list[str]:
        return [linear(each).strip() for each in element.iterchildren(M + part_name)]

    def setting(setting_name: str, default: str) -> str:
        found = element.find(f"{M}{name}Pr/{M}{setting_name}")
        return default if found is None else str(found.get(f"{M}val", ""))

    def scripts(lower: str = "sub", upper: str = "sup") -> str:
        texts = (("_", part(lower)), ("^", part(upper)))
        return "".join(sign + _term(text) for sign, text in texts if text)

    # The spaces keep a digit before or after a structure out of it: 2½ must not read 21/2.
    match name:
        case "f":
            bar = "¦" if setting("type", "bar") == "noBar" else "/"
            return f" {_term(part('num'))}{bar}{_term(part('den'))} "
        case "sSub" | "sSup" | "sSubSup":
            return f"{part('e')}{scripts()} "
        case "sPre":
            return f" {scripts()} {part('e')}"
        case "limLow":
            return f"{part('e')}{scripts(lower='lim')} "
        case "limUpp":
            return f"{part('e')}{scripts(upper='lim')} "
        case "rad":
            degree = part("deg")
            return f" root({degree}, {part('e')}) " if degree else f"√{_term(part('e'))} "
        case "nary":
            return f"{setting('chr', '∫')}{scripts()} {part('e')} "
        case "func":
            return f" {part('fName')} {part('e')} "
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "acc":
            return _term(part("e")) + setting("chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
        case "bar":
            return f"bar({part('e')})"
        case "phant":
            return "" if setting("show", "1") in ("0", "false", "off") else part("e")
        case "m":
            return f"[{'; '.join(parts('mr'))}]"
        case "mr":
            return ", ".join(parts("e"))
        case "eqArr":
            return "; ".join(parts("e"))
        case "oMathPara":
            return "; ".join(parts("oMath"))
    return None


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
