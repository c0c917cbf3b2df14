"""One step of training, worked in numbers, under any objective."""

import numpy as np

from w2vtui.training.toy import Step, ToyModel
from w2vtui.tui.lessons.board import Board, meter, numbers, padded, row_label, signed, tinted
from w2vtui.tui.widgets.canvas import Part

_LOSSES = {
    "softmax": "−log p(target)",
    "negative": "−log p(target) − Σ log(1 − p(noise))",
    "hierarchical": "−Σ log p(the turn taken)",
}


def output_names(model: ToyModel) -> list[str]:
    return [f"fork {row}" for row in range(len(model.w_out))] if model.objective == "hierarchical" else model.text.words


def draw_step(board: Board, step: Step, rate: float, in_full: bool = False) -> None:
    """Fill the rest of the board with a step. `in_full` also does the sums for the target, under softmax."""
    formulas = [*(_sums(board, step) if in_full else _rules(step)), *_update(board, step, rate)]
    below = len(formulas) + (1 if in_full else 0)
    _rows(board, step, board.left - below - board.gap)
    if board.left > below:
        board.y += 1
    if in_full:
        board.say(("u·h is the dot product, Σ adds over all rows, and want is the right p:", board.muted))
    for name, *parts in formulas:
        board.say((f"{name:7}", "bold"), *parts)


def _rows(board: Board, step: Step, lines: int) -> None:
    prediction, before, after = step
    outcome = step.outcome
    names, width = board.names(before.text.words)
    outputs, _ = board.names(output_names(before))
    width = max(width, 7) + 3
    spare = board.width - width - 63
    gauge = spare - 4 if spare > 12 else 0
    middle = 26 + gauge if gauge else 24
    end = board.y + lines

    def row(label: str, style: str, old: list[Part], working: list[Part], new: list[Part]) -> None:
        board.say((padded(label, width), style), *old, *(working or [" " * middle]), (" → ", board.muted), *new)

    titles = f"{'score':>7}{'p':>5} {' ' * (middle - 24)}{'want':>4}{'error':>7}"
    board.say((f"{'':{width}}{'before':18}{titles}   after", board.muted))
    is_mean = len(prediction.inputs) > 1
    for word in prediction.inputs:
        label = f"{'v' if is_mean else 'h'} {names[word]}"
        row(label, board.given, tinted(board, before.w_in[word]), [], tinted(board, after.w_in[word]))
    if is_mean:
        old, new = (tinted(board, model.hidden(prediction)) for model in (before, after))
        row("h mean", board.given, old, [], new)
    order = list(range(len(outcome.rows)))
    if before.objective == "softmax":
        order.sort(key=lambda at: (-outcome.labels[at], -outcome.probabilities[at]))
    count = len(order) if len(order) <= end - board.y else end - board.y - 1
    for at in order[:count]:
        output = outcome.rows[at]
        p = outcome.probabilities[at]
        want = int(outcome.labels[at])
        style = board.wanted if want or before.objective == "hierarchical" else ""
        working: list[Part] = [(f"  {signed(outcome.scores[at])} {p:5.2f}", style)]
        if gauge:
            working += [" ", *meter(board, p, gauge, style or board.muted), " "]
        working.append((f"{want:4}  {signed(p - want)}", style))
        old, new = (tinted(board, model.w_out[output]) for model in (before, after))
        row(f"u {outputs[output]}", style, old, working, new)
    if rest := order[count:]:
        share = f", whose p add up to {outcome.probabilities[rest].sum():.2f}" if before.objective == "softmax" else ""
        board.say((f"  and {len(rest)} more rows{share}", board.muted))


def _rules(step: Step) -> list[list[Part]]:
    p = "e^score ÷ Σ e^score" if step.before.objective == "softmax" else "1 ÷ (1 + e^−score)"
    return [["score", "= u·h    ", ("p", "bold"), f" = {p}    ", ("error", "bold"), " = p − want"]]


def _sums(board: Board, step: Step) -> list[list[Part]]:
    outcome = step.outcome
    target = step.prediction.target
    factors = zip(step.before.w_out[target], step.before.hidden(step.prediction), strict=True)
    products = " + ".join(f"({signed(u)} × {signed(h)})".replace("+", "") for u, h in factors)
    powers = np.exp(outcome.scores)
    p = outcome.probabilities[target]
    return [
        ["score", f"= u·h = {products} = ", (signed(outcome.scores[target]), board.wanted)],
        ["p", f"= e^score ÷ Σ e^score = {powers[target]:.2f} ÷ {powers.sum():.2f} = ", (f"{p:.2f}", board.wanted)],
        ["error", f"= p − want = {p:.2f} − 1 = ", (signed(p - 1), board.wanted)],
    ]


def _update(board: Board, step: Step, rate: float) -> list[list[Part]]:
    moved = "v" if len(step.prediction.inputs) > 1 else "h"
    was = step.outcome.loss
    now = step.after.predict(step.prediction).loss
    verdict = (f"{now:.2f}", board.good if now <= was else f"bold {board.colours.bad}")
    return [
        ["update", f"u ← u − {rate:g} × error × h     {moved} ← {moved} − {rate:g} × Σ (error × u)"],
        ["loss", f"= {_LOSSES[step.before.objective]} = {was:.2f} → ", verdict, (" (0 is perfect)", board.muted)],
    ]


def draw_matrices(board: Board, step: Step, columns: int | None = None) -> None:
    """Both matrices, with the rows that moved first where not all fit."""
    _, before, after = step
    half = (columns or board.width) // 2
    sides = [
        ("W_in", before.w_in, after.w_in, before.text.words, board.given),
        ("W_out", before.w_out, after.w_out, output_names(before), board.wanted),
    ]
    for side, (title, old, new, words, style) in enumerate(sides):
        names, width = board.names(words)
        x = side * half
        lines = board.left - 1
        has_moves = half >= width + 44
        moved = (old != new).any(axis=1).tolist()
        headings = "now".ljust(20) + "▶ moved by" if has_moves else "now"
        board.put(x, board.y, (f"  {title:{width + 1}}", "bold"), (headings, board.muted))
        count = len(new) if len(new) <= lines else lines - 1
        for y, row in enumerate(sorted(sorted(range(len(new)), key=lambda row: not moved[row])[:count]), board.y + 1):
            name = row_label(names[row], width, moved[row], style, board.muted)
            move = f"  {numbers(new[row] - old[row])}" if moved[row] and has_moves else ""
            board.put(x, y, name, *tinted(board, new[row]), (move, board.muted))
        if count < len(new):
            board.put(x, board.height - 1, (f"  and {len(new) - count} more", board.muted))
