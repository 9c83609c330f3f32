"""Surprises in how values merge with the chart's defaults."""
