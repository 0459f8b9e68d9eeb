"""A run's predictions and params, and the version that takes them."""
