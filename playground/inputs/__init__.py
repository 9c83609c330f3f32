"""One reader per syntax, to a release. Each also writes edits."""
