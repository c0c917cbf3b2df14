"""Whole runs, from a corpus to a saved model, and work that takes several."""
