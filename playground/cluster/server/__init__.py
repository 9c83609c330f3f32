"""Starting API servers, and talking to them."""
