"""Finds the tables in a reply, for `corrected` and `ko`."""
