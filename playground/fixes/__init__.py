"""Applying edits, and proving them."""
