"""Flux and Argo CD manifests."""
