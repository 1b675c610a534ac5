"""Writes cleaned text in the forms in which it is compared, from `fold` to the looser `letters`."""

import re
from functools import lru_cache

from inspect_widesearch._util.text import remove_thousands_separators
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.numbers import ALTERNATIVE, read_numbers

_DASHES = "‐‒–—―−─"
_LOOK_ALIKES = {
    mark: plain
    for marks, plain in {
        _DASHES: "-",
        "‘’ʼ": "'",
        "“”": '"',
        "・•‧⋅∙": "·",
        "〜": "~",
        "×": "*",
        "⁄": "/",
    }.items()
    for mark in marks
}
_LOOK_ALIKE = re.compile(f"[{''.join(_LOOK_ALIKES)}]")
_ABSENT = re.compile(rf"|(?:n[/.]?a|nan|none|null|无|無)[.。]?|[-{_DASHES} ]+|/", re.IGNORECASE)
_ONE_NUMBER = re.compile(
    r"(?P<before>[^\d.]*+)(?P<whole>0|[1-9]\d*+|(?=\.\d))(?:\.(?P<fraction>\d*+))?(?P<after>\D*+)"
)
_SPELLED_AMOUNT = re.compile(
    r"-?(?:[\d.]++(?:[十百千万亿십백천만억조]++|thousand|[mb]illion|trillion))++\d*+"
)
_SCHEME = re.compile(r"https?://(?:www\.)?|www\.")
_ASIDE = re.compile(r"\([^()]*+\)")
_OTHER_GUESS = re.compile(rf"\(((?:{ALTERNATIVE})[^()]*+)\)")
_PUNCTUATION = re.compile(r"[^\w+#%$]|_")


def is_absent(text: str) -> bool:
    """Return whether cleaned text is empty or is a marker for no value, such as `N/A`, `-` or `无`."""
    # `Na` is sodium, or a name.
    return text != "Na" and _ABSENT.fullmatch(text) is not None


def gives_no_value(cell: str) -> bool:
    """Return whether a cell, as it was written, claims nothing, as `N/A` and `unknown` do."""
    text = clean(cell).strip(f" -/{_DASHES}")
    return is_absent(text) or text.casefold() == "unknown"


def plain_marks(text: str) -> str:
    """Return the text with one character for each family of dashes, quotation marks and dots."""
    return _LOOK_ALIKE.sub(lambda mark: _LOOK_ALIKES[mark[0]], text)


def fold(text: str) -> str:
    """Return the text in lower case, without spaces, and with one character for marks that look alike."""
    return plain_marks(text.casefold().replace(" ", ""))


def without_separators(text: str) -> str:
    return remove_thousands_separators(text)


def without_asides(text: str) -> str:
    """Return the text without what stands in parentheses. Another guess stays, as in `120 (or 150)`."""
    return _ASIDE.sub(" ", _OTHER_GUESS.sub(r" \1", text)).strip() if "(" in text else text.strip()


def letters(text: str) -> str:
    """Return the text as `fold` does, and without punctuation too."""
    return _PUNCTUATION.sub("", fold(text))


@lru_cache(maxsize=65_536)
def exact_form(text: str) -> str:
    """Return the text as `fold` does, and with one spelling for a number or a URL.

    `1,600.0` and `1600` have one form. A leading zero marks a code, so `007` and `7` do not.
    """
    text = remove_thousands_separators(fold(text))
    if scheme := _SCHEME.match(text):
        return text[scheme.end() :].rstrip("/")
    amounts = read_numbers(text) if _SPELLED_AMOUNT.fullmatch(text) else []
    if len(amounts) == 1:
        return f"{amounts[0].value.normalize():f}"
    found = _ONE_NUMBER.fullmatch(text)
    if not found:
        return text
    before = found["before"]
    fraction = (found["fraction"] or "").rstrip("0")
    if before[-1:].isalpha() and (fraction or not found["whole"]):
        return text  # After a word, 3.10 is a version and not 3.1.
    before = "" if before == "+" else before
    return f"{before}{found['whole'] or 0}{'.' if fraction else ''}{fraction}{found['after']}"
