"""The lessons, in order."""

from w2vtui.tui.lessons.basics import CbowLesson, MatricesLesson, SkipgramLesson, WindowLesson
from w2vtui.tui.lessons.lesson import Lesson
from w2vtui.tui.lessons.live_training import AnalogyLesson, FreePlay
from w2vtui.tui.lessons.shortcuts import NoiseLesson, SubsamplingLesson, TreeLesson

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
