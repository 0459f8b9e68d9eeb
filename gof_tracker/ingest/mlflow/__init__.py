"""MLflow's runs: importing them, and tags that lead back to them."""
