"""Input that cannot be read, or is not read as it was meant."""
