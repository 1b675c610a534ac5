"""All that leans on Inspect's private names, patched behaviour or error wording."""
