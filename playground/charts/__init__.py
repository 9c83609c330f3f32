"""A reference, to an immutable chart: the only door to the network."""
