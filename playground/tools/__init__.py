"""Pinned programs and the sandbox: the only door to subprocesses."""
