"""Turns event tables (user, item, time) into one sentence of items for each user. This loads pyarrow."""

from w2vtui.corpus.events.gathering import Events

__all__ = ["Events"]
