"""The ranking rule applied to stored data. Writes keep its default result; queries ask for any other."""
