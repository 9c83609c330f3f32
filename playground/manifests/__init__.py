"""Rendered objects with their positions, and the diff between two renders."""
