"""The scorer, and the options that change what it does to the pairs."""
