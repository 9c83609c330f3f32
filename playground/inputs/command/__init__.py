"""Helm commands, as pasted from a shell. They are parsed, never run."""
