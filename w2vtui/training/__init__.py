"""Turns encoded text into matrices. Knows no user interface and no file."""
