"""Which prediction belongs to which sample."""
