"""What PDFium finds on each page: characters, straight lines and images, with their places."""

import ctypes
import math
import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inspect_widesearch.web.errors import PageError

SLANTED = 4
"""The `turn` of text that follows no edge of the page, as a watermark does."""

# PDFium crashes if two threads call it at once, even for different files.
_LOCK = threading.Lock()
THICKEST_RULE = 4.6
"""A filled shape that is no thicker than this many points is drawn as a line."""
_MAX_SEGMENTS = 2000
"""A path with more is a map or a chart."""
_LINE_END_HYPHEN = 2


class Box(NamedTuple):
    """In points. As on a screen, `top` is less than `bottom`."""

    left: float
    top: float
    right: float
    bottom: float

    def turned(self, turn: int) -> "Box":
        """Its place once the page is turned clockwise by so many quarters."""
        left, top, right, bottom = self
        for _ in range(turn % 4):
            left, top, right, bottom = -bottom, left, -top, right
        return Box(left, top, right, bottom)


class Space(IntEnum):
    NONE = 0
    GUESSED = 1
    """PDFium saw a gap."""
    DRAWN = 2


class Glyph(NamedTuple):
    """A character, placed on the page as `turn` quarter turns make it upright."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    turn: int
    space: Space
    """What stands before it."""


@dataclass
class Page:
    glyphs: list[Glyph] = field(default_factory=list)
    """In the order in which they are drawn."""
    rules: list[Box] = field(default_factory=list)
    pictured: float = 0
    """The share of the page that images cover."""
    has_invisible_text: bool = False
    unnamed: int = 0
    """How many words start with a shape for which the font names no character."""


def pages_of(body: bytes) -> Generator[Page | None, None, None]:
    """None stands for a damaged page."""
    with _LOCK:
        try:
            document = pdfium.PdfDocument(body)
        except pdfium.PdfiumError as error:
            why = "it needs a password" if error.err_code == raw.FPDF_ERR_PASSWORD else "it is damaged"
            raise PageError(f"The PDF cannot be read: {why}.", "unreadable") from None
        count = len(document)
    try:
        for number in range(count):
            # Taken page by page, so that a long file does not hold up a short one.
            with _LOCK:
                page = _page(document, number)
            yield page
    finally:
        with _LOCK:
            document.close()


def _page(document: Any, number: int) -> Page | None:
    try:
        source, page = document[number], Page()
    except pdfium.PdfiumError:
        return None
    try:
        text = source.get_textpage()  # Freed with its last reference, so it needs a name.
        _read_text(text.raw, page)
        objects = (raw.FPDFPage_GetObject(source, n) for n in range(raw.FPDFPage_CountObjects(source)))
        _read_drawings(objects, pdfium.PdfMatrix(), math.prod(source.get_size()), page)
    finally:
        source.close()
    return page


def _read_text(text: Any, page: Page) -> None:
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    space = Space.GUESSED
    for index in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = "-" if code in (_LINE_END_HYPHEN, 0xAD) else chr(code) if code < 0x110000 else "\ufffd"
        if letter.isspace():
            # PDFium's own line breaks are guesses, and it puts them around a superscript too.
            if letter not in "\r\n":
                space = max(space, Space.GUESSED if raw.FPDFText_IsGenerated(text, index) else Space.DRAWN)
            continue
        if space:
            page.unnamed += raw.FPDFText_HasUnicodeMapError(text, index) == 1
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = raw.FPDFText_GetFontSize(text, index)
        quarters = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
        turn = round(quarters) % 4
        if turn == 0:
            left, right, baseline, height = x.value, box.right, -y.value, box.top - box.bottom
        else:
            left, baseline, _, _ = Box(x.value, -y.value, x.value, -y.value).turned(turn)
            _, top, right, bottom = Box(box.left, -box.top, box.right, -box.bottom).turned(turn)
            height = bottom - top
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        # A Type 3 font has a scale of its own, so its stated size may be far from the true one.
        size = size if height / 4 < size < height * 8 else max(height, 1)
        turn = turn if abs(quarters - round(quarters)) < 0.1 else SLANTED
        page.glyphs.append(Glyph(letter, left, max(left, right), baseline, size, turn, space))
        space = Space.NONE


def _read_drawings(objects: Iterator[Any], outer: Any, area: float, page: Page) -> None:
    own = raw.FS_MATRIX()
    for each in objects:
        kind = raw.FPDFPageObj_GetType(each)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(each)
            page.has_invisible_text |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif raw.FPDFPageObj_GetMatrix(each, own):
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                inner = [
                    raw.FPDFFormObj_GetObject(each, n) for n in range(raw.FPDFFormObj_CountObjects(each))
                ]
                _read_drawings(iter(inner), matrix, area, page)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                page.pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c) / max(area, 1)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                page.rules += _rules(each, matrix)


def _rules(path: Any, matrix: Any) -> Iterator[Box]:
    """Some programs stroke a table's lines, and others fill thin rectangles."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    for points in _straight_outlines(path, matrix):
        for shape in pairwise(points) if stroked.value else [points]:
            xs, ys = zip(*shape, strict=True)
            box = Box(min(xs), min(ys), max(xs), max(ys))
            if min(box.right - box.left, box.bottom - box.top) <= (1 if stroked.value else THICKEST_RULE):
                yield box


def _straight_outlines(path: Any, matrix: Any) -> list[list[tuple[float, float]]]:
    outlines: list[list[tuple[float, float]]] = []
    x, y, count = ctypes.c_float(), ctypes.c_float(), raw.FPDFPath_CountSegments(path)
    for number in range(count if count <= _MAX_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO or not outlines:
            outlines.append([])
        across, up = matrix.on_point(x.value, y.value)
        outlines[-1].append((across, -up))
    return [points for points in outlines if len(points) > 1]
