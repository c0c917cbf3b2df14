"""A result as plain data: its table, its chart and its method; and drawing that chart."""
