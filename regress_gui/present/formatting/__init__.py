"""Format numbers, units and user text."""
