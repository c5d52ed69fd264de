"""Predictions, calibration, detection limits and derived quantities."""
