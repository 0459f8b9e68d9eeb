"""Housekeeping: aliases, archives, deletion, verification, copies and upgrades."""
