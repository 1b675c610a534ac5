"""Reads one cell as text, a number, a date or an address. Shared by `corrected` and `ko`."""
