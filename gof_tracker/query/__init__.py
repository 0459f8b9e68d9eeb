"""The questions. Each reads one unchanging state; the common ones are plain SQL on what the writes left."""
