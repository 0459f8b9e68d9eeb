"""Which column is which. An option decides; else the names propose, and the content must agree."""
