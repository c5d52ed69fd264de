"""Find the markers of a graph in a picture."""
