"""A model as plain data: a vocabulary, named tables and a record."""
