"""The plots and their gestures."""
