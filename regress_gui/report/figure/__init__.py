"""Render the figure as SVG."""
