"""Query → hits and address → text, from the live web or from an archive. Nothing here knows Inspect."""
