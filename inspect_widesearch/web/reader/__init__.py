"""A page's bytes as text, and the parts and passages of that text.

These modules also run inside the sandbox, where this package is not installed: `tools/fetch_server.py` sends
their source. So they import only each other, `web.errors`, and libraries that the sandbox's image has.
"""
