"""Gets from PDFium the characters, straight lines and images on each page, with their positions."""

import ctypes
import math
import sys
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
"""This is the `turn` of text that runs parallel to no edge of the page, such as a watermark."""

# PDFium crashes if two threads call it at once, even for different files.
_LOCK = threading.Lock()
THICKEST_RULE = 4.6
"""A filled shape that is at most this many points thick counts as a line."""
_MAX_SEGMENTS = 2000
"""A path with more segments than this is a map or a chart, and is skipped."""
_LINE_END_HYPHEN = 2
"""PDFium gives this code for a hyphen that ends a line."""

_SOFT_HYPHEN = 0xAD
_NO_WIDTH = 0.01
"""PDFium skips a piece of text that is narrower than this many points."""


class Box(NamedTuple):
    """A box is a rectangle on the page, in points. As on a screen, `top` is less than `bottom`."""

    left: float
    top: float
    right: float
    bottom: float

    def turned(self, turn: int) -> "Box":
        """Return where the box lies after the page is turned clockwise by `turn` quarter turns."""
        left, top, right, bottom = self
        for _ in range(turn % 4):
            left, top, right, bottom = -bottom, left, -top, right
        return Box(left, top, right, bottom)


class Space(IntEnum):
    """A `Space` says what separates a character from the one before it."""

    NONE = 0
    GUESSED = 1
    """The file has no space character here, but PDFium saw a gap."""
    DRAWN = 2
    """The file draws a space character here."""


class Glyph(NamedTuple):
    """A glyph is one drawn character.

    `turn` is the number of clockwise quarter turns of the page that make the character upright. The positions
    are those on the page after it has been turned.
    """

    text: str
    left: float
    right: float
    baseline: float
    size: float
    turn: int
    space: Space


@dataclass
class Page:
    glyphs: list[Glyph] = field(default_factory=list)
    """The glyphs are in the order in which the file draws them."""
    rules: list[Box] = field(default_factory=list)
    image_share: float = 0
    """This is the share of the page's area that images cover."""
    has_invisible_text: bool = False
    unnamed_words: int = 0
    """This many words start with a shape that the font maps to no Unicode character."""


def pages_of(body: bytes) -> Generator[Page | None, None, None]:
    """Yield each page of the PDF, or None for a page that is damaged."""
    with _LOCK:
        try:
            document = pdfium.PdfDocument(body)
        except pdfium.PdfiumError as error:
            why = "it needs a password" if error.err_code == raw.FPDF_ERR_PASSWORD else "it is damaged"
            raise PageError(f"The PDF cannot be read: {why}.", "unreadable") from None
        count = len(document)
    try:
        for number in range(count):
            # The lock is taken page by page, so that a long file does not hold up a short one.
            with _LOCK:
                page = _page(document, number)
            yield page
    finally:
        with _LOCK:
            document.close()


def _page(document: Any, number: int) -> Page | None:
    try:
        source = document[number]
    except pdfium.PdfiumError:
        return None
    page = Page()
    try:
        objects = (raw.FPDFPage_GetObject(source, n) for n in range(raw.FPDFPage_CountObjects(source)))
        _read_objects(objects, pdfium.PdfMatrix(), math.prod(source.get_size()), page)
        # The text page is freed with its last reference, so a variable must hold it while `raw` is in use.
        text = source.get_textpage()
        _read_text(text.raw, page)
    finally:
        source.close()
    return page


def _read_text(text: Any, page: Page) -> None:
    """Add to `page` a glyph for each character of PDFium's text page that is not white space."""
    # PDFium writes its answers into these buffers.
    box = raw.FS_RECTF()
    matrix = raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    space = Space.GUESSED
    for index in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, index)
        if code in (_LINE_END_HYPHEN, _SOFT_HYPHEN):
            letter = "-"
        elif code <= sys.maxunicode:
            letter = chr(code)
        else:
            letter = "\ufffd"
        if letter.isspace():
            # PDFium's own line breaks are guesses, and it puts them around a superscript too.
            if letter not in "\r\n":
                space = max(space, Space.GUESSED if raw.FPDFText_IsGenerated(text, index) else Space.DRAWN)
            continue
        if space and raw.FPDFText_HasUnicodeMapError(text, index) == 1:
            page.unnamed_words += 1
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = raw.FPDFText_GetFontSize(text, index)
        quarters = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
        turn = round(quarters) % 4
        # PDFium's y grows upwards and ours downwards, so each y changes its sign.
        if turn == 0:
            left, right = x.value, box.right
            baseline = -y.value
            height = box.top - box.bottom
        else:
            left, baseline, _, _ = Box(x.value, -y.value, x.value, -y.value).turned(turn)
            _, top, right, bottom = Box(box.left, -box.top, box.right, -box.bottom).turned(turn)
            height = bottom - top
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        # A Type 3 font has a scale of its own, so its stated size may be far from the true one.
        if not height / 4 < size < height * 8:
            size = max(height, 1)
        if abs(quarters - round(quarters)) >= 0.1:
            turn = SLANTED
        page.glyphs.append(Glyph(letter, left, max(left, right), baseline, size, turn, space))
        space = Space.NONE


def _read_objects(objects: Iterator[Any], outer: Any, area: float, page: Page) -> None:
    """Record in `page` the lines, images and invisible text among PDFium's page objects.

    Text without a width is given one, so this must run before PDFium makes the text page.
    A form object holds further objects. `outer` is the matrix that places these objects on the page.
    """
    own = raw.FS_MATRIX()
    for each in objects:
        kind = raw.FPDFPageObj_GetType(each)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(each)
            page.has_invisible_text |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            _give_width(each)
        elif raw.FPDFPageObj_GetMatrix(each, own):
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                inner = [
                    raw.FPDFFormObj_GetObject(each, n) for n in range(raw.FPDFFormObj_CountObjects(each))
                ]
                _read_objects(iter(inner), matrix, area, page)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                page.image_share += abs(matrix.a * matrix.d - matrix.b * matrix.c) / max(area, 1)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                page.rules += _rules(each, matrix)


def _give_width(text_object: Any) -> None:
    """Give a width to a piece of text that has none, which PDFium would leave out of the text page.

    A lone Chinese or Korean character has none if its font is neither in the file nor on this machine, since
    PDFium measures the ink. Text that is outlined is wider by its line. Only the copy in memory changes.
    """
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFPageObj_GetBounds(text_object, left, bottom, right, top)
    if right.value - left.value >= _NO_WIDTH:
        return
    # A font that is in the file has ink for all but its spaces, which PDFium guesses well enough.
    if raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text_object)):
        return
    raw.FPDFTextObj_SetTextRenderMode(text_object, raw.FPDF_TEXTRENDERMODE_STROKE)
    raw.FPDFPageObj_SetStrokeWidth(text_object, 1)
    raw.FPDFPageObj_Transform(text_object, 1, 0, 0, 1, 0, 0)  # This makes PDFium measure it again.


def _rules(path: Any, matrix: Any) -> Iterator[Box]:
    """Yield the horizontal and vertical lines that a path draws.

    Some programs stroke a table's lines, and others fill thin rectangles.
    """
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    thickest = 1 if stroked.value else THICKEST_RULE
    for points in _straight_outlines(path, matrix):
        for shape in pairwise(points) if stroked.value else [points]:
            xs, ys = zip(*shape, strict=True)
            box = Box(min(xs), min(ys), max(xs), max(ys))
            if min(box.right - box.left, box.bottom - box.top) <= thickest:
                yield box


def _straight_outlines(path: Any, matrix: Any) -> list[list[tuple[float, float]]]:
    """Return the corner points of each run of straight segments in a path."""
    outlines: list[list[tuple[float, float]]] = []
    count = raw.FPDFPath_CountSegments(path)
    if count > _MAX_SEGMENTS:
        return []
    x, y = ctypes.c_float(), ctypes.c_float()
    for number in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO or not outlines:
            outlines.append([])
        across, up = matrix.on_point(x.value, y.value)
        outlines[-1].append((across, -up))
    return [points for points in outlines if len(points) > 1]
