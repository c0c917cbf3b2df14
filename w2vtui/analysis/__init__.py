"""The questions that can be asked of a model. Each is declared once, and listed in `registry.py`."""
