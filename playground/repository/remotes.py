"""Tells whether a git URL is that of the repository being checked."""

import re


def repository_name(url: str) -> str:
    """Without its host and owner, so that a fork or a mirror counts as the same. No password is in it either."""
    return re.split("[/:]", url.rstrip("/").removesuffix(".git"))[-1].lower()
