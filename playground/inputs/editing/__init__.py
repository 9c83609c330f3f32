"""Writes a value edit in the user's own syntax and layout."""
