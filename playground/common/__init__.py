"""What every layer uses: value trees, YAML, text, errors, limits, caches and paths."""
