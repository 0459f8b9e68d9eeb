"""Add, correct and withdraw samples."""
