"""Values of the wrong type, shape or spelling."""
