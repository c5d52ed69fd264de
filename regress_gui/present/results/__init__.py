"""Fit results as text: the equation, statistics and tables."""
