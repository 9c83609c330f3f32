"""The staff's desk: repros grouped by cause, version searches and drafted replies."""
