"""Compiled code. Importing any module here loads Numba, so callers import late."""
