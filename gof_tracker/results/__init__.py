"""What the API gives back: typed records, and `Rows` of them."""
