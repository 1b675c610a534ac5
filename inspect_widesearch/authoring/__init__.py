"""Checks, builds and seals tasks of a user's own."""
