"""Which template line wrote each rendered line, and which values fed it."""
