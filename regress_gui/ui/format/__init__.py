"""The Format dialog of the figure."""
