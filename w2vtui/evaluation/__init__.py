"""Scoring vectors on sets of questions and on held-out items, and ranking models by those scores."""
