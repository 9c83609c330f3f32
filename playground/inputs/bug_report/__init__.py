"""Whole bug reports, as Markdown or as text copied from a browser."""
