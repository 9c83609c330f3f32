"""Faults in the chart's templates."""
