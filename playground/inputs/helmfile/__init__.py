"""A helmfile: its releases in each of its environments."""
