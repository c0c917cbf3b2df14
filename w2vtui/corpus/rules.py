"""Versions of the rules by which text becomes ids. A model keeps its own, so it finds its text as it first read it."""

LATEST_READING = 2


class Rules:
    def __init__(self, version: int = LATEST_READING) -> None:
        self.version = version
        self.needed = 1  # the earliest version that would have read the same

    def since(self, version: int) -> bool:
        """Whether to follow a rule that came with this version. Ask only where it changes what is being read."""
        if self.version >= version:
            self.needed = max(self.needed, version)
        return self.version >= version
