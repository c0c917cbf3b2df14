"""Tables and records, as spreadsheets and scripts really save them."""

from w2vtui.tables.opening import Rows

__all__ = ["Rows"]
