"""From files, a frame or arrays to one canonical delivery. `steps.py` runs through it from top to bottom."""
