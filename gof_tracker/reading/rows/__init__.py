"""Which rows count: those that the user chooses, and of those the ones that are samples or forecasts."""
