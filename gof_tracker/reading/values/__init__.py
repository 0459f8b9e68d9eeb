"""From a table and its roles to a delivery: values, their censoring and unit, and a row for each key."""
