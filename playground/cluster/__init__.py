"""API servers by version, and their verdicts."""
