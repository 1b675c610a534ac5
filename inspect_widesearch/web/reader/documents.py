"""A page's bytes as text: a pure function, for the live web and for archives."""

import io
import re

from w3lib.encoding import html_to_unicode

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.links import Links
from inspect_widesearch.web.reader.walker import html_to_text

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MEDIA = re.compile(r"(?:image/(?!svg)|audio/|video/|font/|application/(?:x-)?g?zip)")
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I)


def read_page(body: bytes, content_type: str, url: str, *, raw: bool = False, brief: bool = True) -> str:
    """HTML as Markdown, or as it is if `raw`; a PDF's text; any other text unchanged.

    Without `brief`, every link has its whole address, so that a line can be quoted alone.
    """
    kind = content_type.partition(";")[0].strip().lower()
    if body.startswith(b"%PDF-") or ("pdf" in kind and b"%PDF-" in body[:1024]):
        return _read_pdf(body)
    encoding, text = html_to_unicode(content_type, body)
    head = text[:4000]
    # One byte in ten of a compressed file is a control character. A text has at most a stray few.
    if _MEDIA.match(kind) or len(_CONTROLS.findall(head)) > 3 + len(head) / 50:
        what = f"{kind[:80] or 'no declared type'}, {len(body):,} bytes"
        raise PageError(f"It is a binary file ({what}), which cannot be read as text.")
    is_html = "html" in kind or _HTML_START.match(head) or (not kind and "<" in head)
    if is_html and not raw:
        links = Links(url, encoding)
        text = html_to_text(text, links)
        text = links.shorten(text) if brief else text
    if not text.strip():
        raise PageError("The page has no text. Scripts may build it, and raw=true shows them.")
    return text


def _read_pdf(body: bytes) -> str:
    try:
        pages = _pdf_pages(body)
    except ImportError:
        raise PageError(
            "This image has no pypdf, so the PDF cannot be read. Try curl and pdftotext."
        ) from None
    except Exception as error:  # pypdf raises all kinds for a damaged file.
        raise PageError(
            f"The PDF cannot be read: it is damaged or locked ({type(error).__name__})."
        ) from None
    if not any(page.strip() for page in pages):
        raise PageError("The PDF has no text. It may be a scan.")
    # Spaces stay, since they are all that keeps a table's columns apart.
    pages = ["\n".join(line.rstrip() for line in page.splitlines() if line.strip()) for page in pages]
    text = "\n\n".join(f"## Page {number}\n{page}" for number, page in enumerate(pages, 1))
    # A broken font can yield half a surrogate pair, which JSON cannot carry.
    return text.encode(errors="replace").decode()


def _pdf_pages(body: bytes) -> list[str]:
    from pypdf import PdfReader

    texts = []
    for page in PdfReader(io.BytesIO(body)).pages:
        # The layout mode fails on a blank page, and skips embedded forms, which may hold all the text.
        objects = page.get("/Resources", page).get_object().get("/XObject")
        has_forms = objects and any(each["/Subtype"] == "/Form" for each in objects.get_object().values())
        if has_forms or "/Contents" not in page:
            texts.append(page.extract_text())
        else:
            texts.append(page.extract_text(extraction_mode="layout", layout_mode_strip_rotated=False))
    return texts
