"""Helm, the source map and value provenance."""
