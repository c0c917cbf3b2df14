"""Charts as plain data, and drawing them for print."""
