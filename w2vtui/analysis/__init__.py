"""Questions that need both a model and its corpus."""
