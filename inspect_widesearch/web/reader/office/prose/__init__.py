"""Holds what the readers of Word files and HWP files share. Each writes HTML, which is read as a page is."""
