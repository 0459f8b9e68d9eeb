"""How a delivery's rows find their place in a dataset: by id, site and time, or position, and by lead."""
