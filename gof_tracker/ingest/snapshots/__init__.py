"""What follows from a change of a version's pairs: its snapshot, its arrays and its sums at each site."""
