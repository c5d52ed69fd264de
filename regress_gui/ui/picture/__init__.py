"""Taking points from a picture of a graph."""
