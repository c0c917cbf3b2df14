"""What the training kernel knows when it is compiled.

A Variant reaches Numba as a type, not a value. `variant.cbow` is then a constant, LLVM drops the branches that
cannot be taken, and each variant has its own entry in the cache.
"""

from dataclasses import dataclass

LINE = 16  # floats in a cache line; rows are padded to whole lines
GROUP = 8  # the most outputs in a tile: their scores share one vector


@dataclass(frozen=True)
class Variant:
    cbow: bool
    hierarchical: bool
    softmax: bool
    per_pair: bool
    slices: int  # vectors that cover a row
    lanes: int
    registers: int
    tile: int  # output rows handled together
    tiles: int  # tiles in a step under negative sampling; otherwise 0, since it varies
    windows: int  # in a step
    noise: int  # the words that they share; 0 with one window, so that more settings share a compiled kernel
    placed: int  # of the slices, those that have position weights
    subwords: bool
    pooled: bool  # CBOW's mean is over all the rows of a window's words, as in fastText, so a long word counts for more

    @property
    def negative(self) -> bool:
        return not (self.hierarchical or self.softmax)

    @property
    def one_input(self) -> bool:
        return (self.cbow and self.windows == 1) or self.softmax or self.per_pair

    @property
    def targets_apart(self) -> bool:
        """Whether the first tile holds only targets. In CBOW each meets one input, where noise meets them all."""
        return self.cbow and self.windows > 1

    @property
    def first_noise(self) -> int:
        """Its place among a step's outputs."""
        return self.tile if self.targets_apart else self.windows

    @property
    def together(self) -> int:
        """Inputs that are scored at once. Two share each load of the outputs, and fill a 16-lane sigmoid."""
        if self.cbow and self.windows % 2 and self.registers <= 16:  # padding the odd one would cost more
            return 1
        return 1 if self.one_input or self.lanes < GROUP or 2 * self.tile + 3 > self.registers else 2

    @property
    def step_signs(self) -> int:
        """Where windows share a step, each has its own sign for each output. They are laid out as scores are."""
        return self.tiles * (self.windows + -self.windows % self.together) * GROUP

    @property
    def row_bytes(self) -> int:
        return 4 * LINE * -(-self.slices * self.lanes // LINE)
