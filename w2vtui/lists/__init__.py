"""Lists of words that users keep."""
