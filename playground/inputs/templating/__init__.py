"""Manifests that a template makes. Each value keeps the template's line, and that of the variable behind it."""
