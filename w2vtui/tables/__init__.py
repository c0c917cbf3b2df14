"""Tables and records, as spreadsheets, scripts and people really save them."""
