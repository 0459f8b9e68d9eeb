"""What the cells of a column mean: numbers, times, labels and units, however they are spelled."""
