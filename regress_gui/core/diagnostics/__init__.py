"""Influence measures, residual tests and checks of the model's assumptions."""
