"""Which system this is. Read these as `system.IS_WINDOWS`, so that a test can play another."""

import sys

IS_WINDOWS = sys.platform == "win32"
IS_MAC = sys.platform == "darwin"
