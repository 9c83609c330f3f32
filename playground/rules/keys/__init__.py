"""Keys that are misspelt, misplaced or without effect."""
