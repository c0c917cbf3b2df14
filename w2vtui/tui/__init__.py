"""The Textual app."""

import os

from w2vtui import system

# A live query's BLAS threads would compete with training. Apple's BLAS can be limited only before NumPy loads it.
if system.IS_MAC:
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
