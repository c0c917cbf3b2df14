"""The lessons, in order."""

from w2vtui.tui.lessons.analogy import AnalogyLesson
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.cbow import CbowLesson
from w2vtui.tui.lessons.free_play import FreePlay
from w2vtui.tui.lessons.matrices import MatricesLesson
from w2vtui.tui.lessons.noise import NoiseLesson
from w2vtui.tui.lessons.skipgram import SkipgramLesson
from w2vtui.tui.lessons.subsampling import SubsamplingLesson
from w2vtui.tui.lessons.tree import TreeLesson
from w2vtui.tui.lessons.window import WindowLesson

TEXT = (
    "The old king rules the land from the castle. The old queen rules the land from the castle. "
    "The king wears the crown. The queen wears the crown. The cat wears nothing."
)
COURSE: list[type[Lesson]] = [
    MatricesLesson,
    WindowLesson,
    SkipgramLesson,
    CbowLesson,
    NoiseLesson,
    TreeLesson,
    SubsamplingLesson,
    AnalogyLesson,
    FreePlay,
]
