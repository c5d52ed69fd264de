"""The Predict tab and its plot overlays."""
