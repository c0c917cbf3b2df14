"""Screens that ask something, and close."""
