"""Recognises the OLE container, which holds an xls, doc or HWP file, or an Office file with a password."""

_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def is_container(body: bytes) -> bool:
    return body.startswith(_SIGNATURE)


def has_stream(body: bytes, name: str) -> bool:
    return is_container(body) and f"{name}\0".encode("utf-16-le") in body
