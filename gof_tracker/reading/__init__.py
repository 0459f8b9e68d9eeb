"""From a file, frame or array to one canonical delivery. Each format only makes a Table; the rest is shared."""
