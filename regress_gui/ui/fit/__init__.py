"""The headline, the result tables and the Fit tab."""
