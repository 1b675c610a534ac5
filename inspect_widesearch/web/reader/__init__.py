"""This package turns a page's bytes into text, and cuts that text into parts and passages.

These modules also run inside the sandbox, where inspect-widesearch is not installed: `tools/fetch_server.py`
sends their source. So they import only each other, `web.errors`, `_util.text`, and libraries that the
sandbox's image has.

A reader need not guard against a file that asks for too much memory or time, since `web.capped` runs it. It
must let a MemoryError through, and not give a part of the file as if it were the whole.
"""
