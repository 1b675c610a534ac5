import io

import docx
import pytest

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.office import word
from support.pages import URL


def read(body, content_type="application/octet-stream"):
    return read_page(body, content_type, URL)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def refusal(body):
    with pytest.raises(PageError) as caught:
        read(body)
    return caught.value.cause, str(caught.value)


def test_a_file_past_a_limit_on_its_size_is_refused(monkeypatch):
    monkeypatch.setattr(word, "MAX_WORD_BYTES", 1000)
    cause, message = refusal(saved(docx.Document()))
    assert cause == "too_large" and "unpacks to over 1,000 bytes" in message
