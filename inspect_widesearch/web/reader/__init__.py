"""This package turns a page's bytes into text, and cuts that text into parts and passages.

These modules also run inside the sandbox, where inspect-widesearch is not installed: `tools/fetch_server.py`
sends their source. So they import only each other, `web.errors`, `_util.text`, and libraries that the
sandbox's image has.
"""
