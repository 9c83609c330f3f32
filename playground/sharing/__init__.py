"""Links: a repro with its secrets removed, frozen with its chart, tool versions and report."""
