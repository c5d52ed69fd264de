"""Reports and exports. This package does not import Qt."""
