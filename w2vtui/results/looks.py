"""What every chart shares. Colour never stands alone: dashes, hatching or markers go with it."""

from matplotlib.ticker import FuncFormatter

# From Okabe and Ito's colours for colour-blind readers, in an order that alternates dark and light.
COLOURS = ("#0072b2", "#e69f00", "#000000", "#56b4e9", "#d55e00", "#009e73", "#cc79a7")
FILLS = ("#56b4e9", "#f5d58a", "#009e73", "#dddddd", "#d55e00", "#f0e442", "#cc79a7")  # a black interval shows on each
INKS = ("#005a8e", "#a84400", "#00694d", "#8f3f6c", "#222222")  # dark enough for small text
DASHES = ((), (5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (2.5, 2.5), (9, 2), (4, 1.5, 1, 1.5, 1, 1.5), (1, 4))
HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "||||")
MARKERS = "oD^svPX<>"
GRID = "#e4e4e4"
SOFT = "#333333"  # of lesser text, and outlines


def numbers() -> FuncFormatter:
    """In full, since a common factor in the corner is easily missed."""
    return FuncFormatter(lambda value, _: f"{round(value, 12) + 0:,.10g}".replace("-", "−"))
