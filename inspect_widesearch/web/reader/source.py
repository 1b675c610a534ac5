"""Holds a downloaded file, and the views of it from which a reader recognises its kind."""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cached_property

from w3lib.encoding import html_to_unicode

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MEDIA = re.compile(r"(?:image/(?!svg)|audio/|video/|font/|application/(?:x-)?g?zip)")


@dataclass
class Source:
    """A source is a file to read, with the options that `read_page` was given."""

    body: bytes
    content_type: str
    url: str
    raw: bool
    brief: bool
    abridged: dict[str, str] | None

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """Return the name of the file's encoding, and the decoded text."""
        return html_to_unicode(self.content_type, self.body)

    @property
    def is_text(self) -> bool:
        head = self.decoded[1][:4000]
        # One byte in ten of a compressed file is a control character. A text has at most a stray few.
        return not _MEDIA.match(self.media_type) and len(_CONTROLS.findall(head)) <= 3 + len(head) / 50

    @cached_property
    def archive(self) -> zipfile.ZipFile | None:
        """Return the file as a ZIP archive, which xlsx, ods and docx files are, or None if it is not one."""
        try:
            return zipfile.ZipFile(io.BytesIO(self.body)) if self.body.startswith(b"PK\x03\x04") else None
        except zipfile.BadZipFile:
            return None

    def has_member(self, name: str) -> bool:
        return self.archive is not None and name in self.archive.namelist()
