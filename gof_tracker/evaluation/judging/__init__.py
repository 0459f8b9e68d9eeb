"""Tests of a difference, and the requirements of a gate."""
