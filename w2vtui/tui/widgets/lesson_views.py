"""The pictures on Learn."""

from rich.style import Style
from rich.text import Text
from textual.color import Color

from w2vtui.files.table import Table
from w2vtui.training.lesson import DIM, Example, Lesson
from w2vtui.tui.text import Palette, lines, plain

_SHOWN_TOKENS = 12  # on each side of the centre


def sentence(lesson: Lesson, example: Example, colours: Palette) -> Text:
    """The centre is in [brackets], the window underlined, and what subsampling dropped in (parentheses)."""
    tokens = []
    for at, row in enumerate(example.sentence):
        name = lesson.words[row]
        if at == example.centre:
            tokens.append(plain(f"[{name}]", f"bold {colours.accent}"))
        elif not example.kept[at]:
            tokens.append(plain(f"({name})", f"strike {colours.muted}"))
        elif at in example.window:
            tokens.append(plain(name, f"underline bold {colours.primary}" if at in example.used else "underline"))
        else:
            tokens.append(plain(name, colours.muted))
    prediction = example.prediction
    inputs = plain(", ".join(lesson.words[row] for row in prediction.inputs), "bold")
    story = Text.assemble(
        "The mean of " * (len(prediction.inputs) > 1),
        inputs,
        " predicts ",
        plain(lesson.words[prediction.target], "bold"),
        {
            "negative": ", against noise words.",
            "hierarchical": ", turn by turn down the Huffman tree.",
            "softmax": ", against every word.",
        }[lesson.objective],
    )
    dropped = [lesson.words[row] for row, kept in zip(example.sentence, example.kept, strict=True) if not kept]
    story.append_text(plain(f" Subsampling dropped: {', '.join(dropped)}." if dropped else "", colours.muted))
    return lines(Text(" ").join(tokens[max(0, example.centre - _SHOWN_TOKENS) : example.centre + _SHOWN_TOKENS]), story)


def _output_name(lesson: Lesson, row: int) -> str:
    return f"node {row}" if lesson.objective == "hierarchical" else lesson.words[row]


def scores(lesson: Lesson, example: Example) -> Table:
    """`p` is what the model gave, and `want` what it should have."""
    outcome = example.outcome
    roles = {"negative": ("noise", "target"), "hierarchical": ("right", "left"), "softmax": ("", "target")}[
        lesson.objective
    ]
    columns = (outcome.rows.tolist(), outcome.labels.tolist(), outcome.scores.tolist(), outcome.probabilities.tolist())
    rows = [
        (_output_name(lesson, row), roles[int(label)], score, chance, int(label))
        for row, label, score, chance in zip(*columns, strict=True)
    ]
    return Table(
        ("output", "role", "score", "p", "want"),
        sorted(rows, key=lambda row: -row[4]) if lesson.objective == "softmax" else rows,
    )


def _heat(value: float, colours: Palette, wide: bool) -> tuple[str, Style]:
    strength = min(abs(value) / 1.5, 1)
    text = f"{value:+5.2f} " if wide else "+ " if value > 0.005 else "− " if value < -0.005 else "· "
    if not colours.background.startswith("#"):  # the terminal's own colours cannot be blended
        return text, Style(color=colours.accent if value > 0 else colours.primary, reverse=strength > 0.5)
    ground = Color.parse(colours.background).blend(
        Color.parse(colours.accent if value > 0 else colours.primary), strength
    )
    return text, Style(color=ground.get_contrast_text().hex6, bgcolor=ground.hex6)


def heat_maps(lesson: Lesson, example: Example, colours: Palette, width: int) -> Text:
    """Both matrices side by side, with ▶ beside each row that the step moved."""
    name_width = min(max(7, *(plain(word).cell_len for word in lesson.words)), 12 if width > 60 else 8)
    wide = width >= 2 * (name_width + 3 + 6 * DIM)
    half = name_width + 3 + DIM * (6 if wide else 2)
    rows = [Text(" W_in".ljust(half) + " W_out", "bold")]
    for row in range(len(lesson.words)):
        line = Text()
        for matrix, moved, label in (
            (lesson.w_in, example.moved_in, lesson.words[row]),
            (lesson.w_out, example.moved_out, _output_name(lesson, row)),
        ):
            if row < len(matrix):
                name = plain(f"▶{label}", f"bold {colours.good}") if row in moved else plain(f" {label}", colours.muted)
                name.truncate(name_width + 1, overflow="ellipsis", pad=True)
                line += Text.assemble(name, " ", *(_heat(value, colours, wide) for value in matrix[row]), " ")
        rows.append(line)
    return lines(*rows)
