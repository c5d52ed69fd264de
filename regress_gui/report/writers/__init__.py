"""Render reports and results in each output format."""
