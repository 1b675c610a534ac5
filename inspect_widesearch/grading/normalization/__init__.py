"""Reads one cell as text, a number, a date or a URL, for `corrected` and `ko`."""
