"""One module for each format. Each only makes a Table; `files.py` picks the one that a file needs."""
