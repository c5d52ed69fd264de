"""The Explain tab, what it draws on the plot, and presentation mode."""
