"""Plot geometry: axes, projections, traces and density rasters."""
