"""Removes the marks with which assistants cite their sources.

Unlike a footnote's `[1]`, none of these can be a value, so they go even if nothing else is in the cell.
"""

import re

# These words name a source in any spelling: `[cite: 3]`, `[Source 3]`, `[ref_3]`, `[doc3]`, `[来源3]`.
_SOURCE = (
    r"(?:(?i:citations?|cite|references?|refs?|sources?|src|web(?:page)?|doc(?:ument)?|search(?: result)?)"
    r"|(?:参考|数据)?(?:来源|资料)|來源|参考(?:文献)?|引用|网页|출처|참고)"
)
# These words name a source only before a number: `[Page:3]`, `[ID: 3]`, `[Result 3]`, `[S3]`.
_NUMBERED = r"(?:(?i:page|news|post|result|snippet|context|chunk|passage|id)|S(?=\d))"
# Any other word must be as a program writes it: `[attached_file:3]` and `[tool_3]`, but not `[Disc: 3]`.
_PROGRAMMED = r"[a-z][a-z_]{0,30}+(?:: ?|(?<=_))|turn\d++[a-z]++"
_LABEL = rf"(?:(?:{_SOURCE}(?i:[ _]?id)?|{_NUMBERED})[ :=_#.-]{{0,2}}+|{_PROGRAMMED})"
_NUMBERS = r"\d{1,3}+(?:[-–:._]\d{1,3}+)*+"
_LIST = rf"\^? ?{_LABEL}{_NUMBERS}(?:(?: ?[,;、&] ?| and ){_LABEL}?{_NUMBERS})*+ ?\^?"
_LINKED = r"(?:\((?:https?://|[#/@])(?:[^()\s]|\([^()\s]*+\))*+\))?"

_MARK = "|".join(
    (
        # Gemini writes these.
        r"\[cite_(?:start|end)\]|\[span_\d++\]\((?:start|end)_span\)",
        rf"\[\[{_LIST}\]\]{_LINKED}|\[{_LIST}\]{_LINKED}|【{_LIST}(?:†[^【】]*+)?】",
        rf"\^(?:\[{_LIST}\])++\^?",
        rf"\{{\{{{_LIST}\}}\}}|\{{{_LIST}\}}|〔(?:{_LIST}|\d{{1,3}})〕",
        # Fewer words count in parentheses, where `(Ref. 570)` and `(Web 2.0)` are parts of a name.
        rf"\((?=(?i:source|cit)|web:|来源|출처){_LIST}\)",
        # A source may be given by its name: `[Source: Atlas]`.
        rf"\[{_SOURCE}:[^\[\]]{{1,200}}+\]{_LINKED}|【{_SOURCE}:[^【】]{{1,200}}+】",
        rf"\[{_SOURCE}\](?![(\[])",
        # ChatGPT writes these between private-use characters, which copying may lose.
        r"\ue200[^\ue200\ue201]*+\ue201|(?:file)?cite(?: ?turn\d++[a-z]++\d++)++",
        r"turn\d++(?:search|view|news|file|fetch)\d++",
        r"[【\[](?:\d{1,4}(?::\d{1,4})?)?†[^【】\[\]]*+[】\]]|:{1,2}contentReference\[oaicite:\d++\](?:\{index=\d++\})?",
        rf"\[oai_citation[^\[\]]*+\]{_LINKED}",
        # These are `[1](@ref)`, `^[1][2]^`, `^1^` and `[^1^]`.
        r"\[\d[\d, ]*+\]\(@ref\)|\^(?:\[\d[\d, ]*+\])++\^|\^\d{1,3}(?:,\d{1,3})*+\^|\[\^\d{1,3}\^\]",
        # Tongyi writes this.
        r"\[ty-reference\]\(\d{1,3}\)",
        # Grok writes this.
        r"<grok:render[^<>]*+>(?:\s*+<argument[^<>]*+>[^<>]*+</argument>)*+(?:\s*+</grok:render>)?",
        # `<ref>3</ref>` goes whole. Of `<cite index="3">Alder</cite>` only the tags go.
        r"<(?:ref|citation|source)>[\d\s,\[\]]*+</\w++>",
        r"(?<=.)<cite>[\d\s,\[\]]*+</cite>|<cite>[\d\s,\[\]]*+</cite>(?=.)",
        r"</?(?:cite|co|citation|ref|source)(?:[:\s][^<>]*+)?/?>",
    )
)
_RUN = rf"(?:{_MARK})(?:[,;、]? ?(?=[\[【])(?:{_MARK}))*+"
_MARKS = re.compile(rf"(?=[(\[{{【〔<^:\ue200cft])(?:\( ?{_RUN} ?\)|{_RUN})")
# ChatGPT wraps a name that it links: `entity["city", "Alder", 0]`, between the same delimiters.
_NAMED_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*+", ?"([^"]*+)"[^\ue200\ue201]*+\ue201')
_ABBREVIATION = re.compile(r"(?:\b(?:Inc|Ltd|Co|Corp|Bros|Jr|Sr|St)|\.[A-Za-z])$")
_MAX_SOURCED_CELL = 2_000
_LAST_SOURCE = re.compile(
    rf"(?<=[^\s,;/&]) ?(?:[(（]{_SOURCE}[:：][^()（）]++[)）]"
    r"|\[(?P<name>[^\[\]]{1,60}+)\]\(https?://(?P<host>[^/()\s]++)(?:[^()]|\([^()]*+\))*+\))$"
)


def without_named_source(cell: str) -> str:
    """Return the cell without a closing `(Source: Atlas)`, or a closing link that is named for its site.

    The caller must check that what is left is the whole value. In `Sold by [Atlas](https://atlas.org)` it is
    not, and the link is no citation.
    """
    while len(cell) < _MAX_SOURCED_CELL and (found := _LAST_SOURCE.search(cell)):
        name = re.sub(r" |\+\d++$", "", (found["name"] or "source").lower())
        if not re.fullmatch(rf"{_SOURCE}|link|链接", name) and name not in found["host"].lower():
            break
        cell = cell[: found.start()]
    return cell


def without_citation_marks(text: str) -> str:
    """Return the text without citation marks.

    A full stop after the last mark goes with it, unless it may close an abbreviation, as in `Inc[web:3].`
    """
    *pieces, last = _MARKS.split(_NAMED_ENTITY.sub(r"\1", text))
    kept = "".join(pieces)
    if pieces and last.strip() in (".", "。"):
        kept = kept.rstrip()
        last = "." if _ABBREVIATION.search(kept[-8:]) else ""
    return (kept + last).strip()
