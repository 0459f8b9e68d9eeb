"""Each input becomes a Table. `files.py` picks the reader for a file, and `in_memory.py` for the rest."""
