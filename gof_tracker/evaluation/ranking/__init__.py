"""The ranker, and the samples on which it compares versions."""
