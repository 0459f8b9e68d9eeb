"""Where the header and the data lie in a text file or on a sheet, among titles, comments and units."""
