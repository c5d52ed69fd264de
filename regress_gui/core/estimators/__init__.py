"""Estimators that need every observation, not only the sums."""
