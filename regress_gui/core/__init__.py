"""The numerical core: tables, documents, exact sums and fits. It imports no Qt and does no I/O."""
