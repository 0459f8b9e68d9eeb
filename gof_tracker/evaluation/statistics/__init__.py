"""The statistics: their table, their formulas, and the sums from which they follow."""
