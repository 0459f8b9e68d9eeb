"""The writes: samples, runs and settings. Each reads its input first, then locks the dataset."""
