"""Charts, each defined once, and the report that is made of them."""
