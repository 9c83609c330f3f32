"""An ApplicationSet's generators, and the Applications that they make."""
