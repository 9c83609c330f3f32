"""One fault a file: detection, explanation, candidate fixes and its own documentation."""
