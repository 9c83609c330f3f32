"""A folder or a git repository: finding every release in it, and checking them all."""
