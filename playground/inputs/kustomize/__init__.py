"""Releases that are deployed through kustomize: the real program builds them, and each value keeps its line."""
