"""Least squares: the design, exact sums, the solver and the result."""
