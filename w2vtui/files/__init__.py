"""Folders, safe writes and compressed streams."""
