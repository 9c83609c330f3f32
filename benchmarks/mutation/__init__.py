"""Breaks correct values in seeded ways, and scores what the product makes of each."""
