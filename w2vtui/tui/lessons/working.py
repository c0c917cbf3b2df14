"""One step of training, worked in numbers, under any objective."""

import numpy as np

from w2vtui.training.toy import Step, ToyModel
from w2vtui.tui.lessons.parts import meter, numbers, signed, tinted
from w2vtui.tui.lessons.sheet import Part, Sheet, padded

_LOSSES = {
    "softmax": "−log p(target)",
    "negative": "−log p(target) − Σ log(1 − p(noise))",
    "hierarchical": "−Σ log p(the turn taken)",
}


def output_names(model: ToyModel) -> list[str]:
    return [f"fork {row}" for row in range(len(model.w_out))] if model.objective == "hierarchical" else model.text.words


def draw_step(sheet: Sheet, step: Step, rate: float, in_full: bool = False) -> None:
    """Takes the rest of the sheet. `in_full` also does the sums for the target, under softmax."""
    formulas = [*(_sums(sheet, step) if in_full else _rules(step)), *_update(sheet, step, rate)]
    _rows(sheet, step, sheet.left - len(formulas) - in_full - sheet.is_roomy)
    sheet.y += sheet.left > len(formulas) + in_full
    if in_full:
        sheet.say(("u·h is the dot product, Σ adds over all rows, and want is the right p:", sheet.muted))
    for name, *parts in formulas:
        sheet.say((f"{name:7}", "bold"), *parts)


def _rows(sheet: Sheet, step: Step, lines: int) -> None:
    before, after, prediction, outcome = step.before, step.after, step.prediction, step.outcome
    names, width = sheet.names(before.text.words)
    outputs, _ = sheet.names(output_names(before))
    width = max(width, 7) + 3
    spare = sheet.width - width - 63
    gauge = spare - 4 if spare > 12 else 0
    middle, end = 24 + gauge + 2 * bool(gauge), sheet.y + lines

    def row(label: str, style: str, old: list[Part], working: list[Part], new: list[Part]) -> None:
        sheet.say((padded(label, width), style), *old, *(working or [" " * middle]), (" → ", sheet.muted), *new)

    titles = f"{'score':>7}{'p':>5} {' ' * (middle - 24)}{'want':>4}{'error':>7}"
    sheet.say((f"{'':{width}}{'before':18}{titles}   after", sheet.muted))
    is_mean = len(prediction.inputs) > 1
    for word in prediction.inputs:
        label = f"{'v' if is_mean else 'h'} {names[word]}"
        row(label, sheet.given, tinted(sheet, before.w_in[word]), [], tinted(sheet, after.w_in[word]))
    if is_mean:
        old, new = (tinted(sheet, model.hidden(prediction)) for model in (before, after))
        row("h mean", sheet.given, old, [], new)
    order = list(range(len(outcome.rows)))
    if before.objective == "softmax":
        order.sort(key=lambda at: (-outcome.labels[at], -outcome.probabilities[at]))
    count = len(order) if len(order) <= end - sheet.y else end - sheet.y - 1
    for at in order[:count]:
        output, chance, want = outcome.rows[at], outcome.probabilities[at], int(outcome.labels[at])
        style = sheet.wanted if want or before.objective == "hierarchical" else ""
        working: list[Part] = [(f"  {signed(outcome.scores[at])} {chance:5.2f}", style)]
        working += [" ", *meter(sheet, chance, gauge, style or sheet.muted), " "] * bool(gauge)
        working.append((f"{want:4}  {signed(chance - want)}", style))
        old, new = (tinted(sheet, model.w_out[output]) for model in (before, after))
        row(f"u {outputs[output]}", style, old, working, new)
    if rest := order[count:]:
        share = f", whose p add up to {outcome.probabilities[rest].sum():.2f}" * (before.objective == "softmax")
        sheet.say((f"  and {len(rest)} more rows{share}", sheet.muted))


def _rules(step: Step) -> list[list[Part]]:
    chance = "e^score ÷ Σ e^score" if step.before.objective == "softmax" else "1 ÷ (1 + e^−score)"
    return [["score", "= u·h    ", ("p", "bold"), f" = {chance}    ", ("error", "bold"), " = p − want"]]


def _sums(sheet: Sheet, step: Step) -> list[list[Part]]:
    outcome, target = step.outcome, step.prediction.target
    factors = zip(step.before.w_out[target], step.before.hidden(step.prediction), strict=True)
    products = " + ".join(f"({signed(u)} × {signed(h)})".replace("+", "") for u, h in factors)
    powers, chance = np.exp(outcome.scores), outcome.probabilities[target]
    return [
        ["score", f"= u·h = {products} = ", (signed(outcome.scores[target]), sheet.wanted)],
        ["p", f"= e^score ÷ Σ e^score = {powers[target]:.2f} ÷ {powers.sum():.2f} = ", (f"{chance:.2f}", sheet.wanted)],
        ["error", f"= p − want = {chance:.2f} − 1 = ", (signed(chance - 1), sheet.wanted)],
    ]


def _update(sheet: Sheet, step: Step, rate: float) -> list[list[Part]]:
    moved = "v" if len(step.prediction.inputs) > 1 else "h"
    was, now = step.outcome.loss, step.after.predict(step.prediction).loss
    verdict = (f"{now:.2f}", sheet.good if now <= was else f"bold {sheet.colours.bad}")
    return [
        ["update", f"u ← u − {rate:g} × error × h     {moved} ← {moved} − {rate:g} × Σ (error × u)"],
        ["loss", f"= {_LOSSES[step.before.objective]} = {was:.2f} → ", verdict, (" (0 is perfect)", sheet.muted)],
    ]


def draw_matrices(sheet: Sheet, step: Step, columns: int | None = None) -> None:
    """Both, with the rows that moved first where not all fit."""
    before, after, half = step.before, step.after, (columns or sheet.width) // 2
    sides = [
        ("W_in", before.w_in, after.w_in, before.text.words, sheet.given),
        ("W_out", before.w_out, after.w_out, output_names(before), sheet.wanted),
    ]
    for side, (title, old, new, words, style) in enumerate(sides):
        names, width = sheet.names(words)
        x, lines, has_moves = side * half, sheet.left - 1, half >= width + 44
        moved = (old != new).any(axis=1).tolist()
        sheet.put(
            x,
            sheet.y,
            (f"  {title:{width + 1}}", "bold"),
            (f"{'now':20}{'▶ moved by' * has_moves}"[: half - width - 3], sheet.muted),
        )
        count = len(new) if len(new) <= lines else lines - 1
        for y, row in enumerate(sorted(sorted(range(len(new)), key=lambda row: not moved[row])[:count]), sheet.y + 1):
            name = padded(f"{' ▶'[moved[row]]} {names[row]}", width + 3), style if moved[row] else sheet.muted
            move = f"  {numbers(new[row] - old[row])}" * (moved[row] and has_moves)
            sheet.put(x, y, name, *tinted(sheet, new[row]), (move, sheet.muted))
        if count < len(new):
            sheet.put(x, sheet.height - 1, (f"  and {len(new) - count} more", sheet.muted))
