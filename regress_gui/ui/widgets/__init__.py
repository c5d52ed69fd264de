"""General widgets that know nothing of the document."""
