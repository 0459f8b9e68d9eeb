"""Can the ranking be trusted, and may a version be released: tests, ties and the gate."""
