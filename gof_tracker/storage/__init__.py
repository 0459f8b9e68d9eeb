"""Schema, transactions and bulk I/O: the only place that knows SQL dialects."""
