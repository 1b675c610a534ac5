"""Turns the LaTeX in which models write values into the text that it would show: `$1{,}250$` is 1,250."""

import re

from inspect_widesearch.grading.normalization.small_digits import TO_LOWERED, TO_RAISED

# A closing `$` precedes no digit, so `$5-$10` is two prices. `2$\times$10` is the exception.
_DOLLARS = r"(?<![\\$])(?P<mark>\$\$?)(?P<body>(?:\\.|[^$\\]){1,200}+)(?P=mark)(?![\d$])"
_OPERATOR = r"\$(?P<operator>\\[a-z]{2,10}+)\$"
_MATH = re.compile(rf"{_OPERATOR}|{_DOLLARS}|\\[(\[](?P<bracketed>(?:\\[^()\[\]]|[^\\]){{1,200}}+)\\[)\]]")
_SURELY_LATEX = re.compile(r"\\[A-Za-z,;!%$]|\{|(?:^|\d)\^")
_NUMBER = re.compile(r"[-+−]? ?\d[\d.,]*+%?")

_SYMBOLS = {
    **dict.fromkeys(("times", "cdot"), "×"),
    **dict.fromkeys(("approx", "simeq"), "≈"),
    **dict.fromkeys(("le", "leq"), "≤"),
    **dict.fromkeys(("ge", "geq"), "≥"),
    **dict.fromkeys(("circ", "degree"), "°"),
    **dict.fromkeys(("left", "right", "displaystyle", "rm", "bf"), ""),
    **dict.fromkeys(("quad", "thinspace"), " "),
    "sim": "~",
    "pm": "±",
    "mu": "μ",
    "pounds": "£",
    "euro": "€",
    "yen": "¥",
    "triangle": "△",
}
_SYMBOL = re.compile(rf"(?:\^\{{?(?=\\circ))?\\({'|'.join(_SYMBOLS)})(?![A-Za-z])(?:(?<=circ)\}})?")
_STYLED = re.compile(
    r"\\(?:text(?:bf|it|rm|tt)?|math(?:bf|it|rm|sf|tt)|mbox|emph|boxed|num) ?"
    r"\{((?:[^{}]|\{[^{}]{0,200}+\}){0,200}+)\}"
)
_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]{1,30}+)\}\{([^{}]{1,30}+)\}")
_BRACED_MARK = re.compile(r"(?<=\d)\{([,.])\}(?:\\!)?(?=\d)")
_SPACE = re.compile(r"\\[,;: ]|~")
_THIN_SPACE = re.compile(r"(?<=\d)\\,")
_SCRIPT = re.compile(r"(?<!10)\^(?:\{(\d{1,3})\}|(\d))")
_SUBSCRIPT = re.compile(r"(?<!\\)_(?:\{(\d{1,3})\}|(\d))")


def without_latex(text: str) -> str:
    if not any(mark in text for mark in "$\\{"):
        return text
    return _without_commands(_MATH.sub(_shown, text)).strip()


def _shown(math: re.Match[str]) -> str:
    """Return the text that a span of math would show, or the span itself if it does not seem to be math."""
    body = math["operator"] or math["body"] or math["bracketed"]
    if not _SURELY_LATEX.search(body):
        # `Fame \(2009\)` only escapes its parentheses for Markdown, and `$ 5 or $ 6` and `5$/6$` are prices.
        follows_digit = math.string[: math.start()][-1:].isdigit()
        in_tight_dollars = math["body"] == body.strip() and not follows_digit
        is_first_number = (
            math.start() == 0 and _NUMBER.fullmatch(body.strip()) and not math[0].startswith("\\[")
        )
        if not (in_tight_dollars or is_first_number):
            return math[0]
    body = _without_commands(_SPACE.sub(" ", body.replace("\\!", "")))
    # Exponents become raised figures, so that later `km$^2$` is read as a unit and `747$^1$` as a footnote.
    after_ten = math.string.endswith("10", 0, math.start()) and body.startswith("^")
    if not after_ten:
        body = _SCRIPT.sub(lambda script: (script[1] or script[2]).translate(TO_RAISED), body)
    body = _SUBSCRIPT.sub(lambda script: (script[1] or script[2]).translate(TO_LOWERED), body)
    return re.sub(r"(?<!\\)[{}_]", "", body).strip()


def _without_commands(text: str) -> str:
    text = _THIN_SPACE.sub(" ", text)
    text = _STYLED.sub(r"\1", _STYLED.sub(r"\1", _BRACED_MARK.sub(r"\1", text)))
    return _SYMBOL.sub(lambda symbol: _SYMBOLS[symbol[1]], _FRACTION.sub(r"\1/\2", text))
