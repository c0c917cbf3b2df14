"""Before a run goes on from a model: what its ancestors saw of the text that it is to hold out."""

from dataclasses import replace

from w2vtui.corpus.ancestry import saw_answers, text_of
from w2vtui.errors import W2VError
from w2vtui.model.record import Ancestor
from w2vtui.pipeline.plan import Plan
from w2vtui.training.training_input import TrainingInput

_FEWEST_WITHHELD = 50
_SEEN_BEFORE = "A model that this run goes on from was trained on this text, so none of it can be held out."


def with_ancestors(training: TrainingInput, plan: Plan, notes: list[str]) -> TrainingInput:
    """Where they leave --validate too little, it is refused if it was asked for, and dropped if it was inherited."""
    if plan.stopped and (stopped := plan.stopped.record):
        informed = replace(
            training,
            ancestors=stopped.known_ancestors(),
            withholds_copies=stopped.withholds_copies,
            is_paced=stopped.is_paced,
        )
    elif plan.parent and plan.parent.record:
        informed = replace(training, ancestors=plan.parent.record.lineage())
    else:
        return training
    if not training.settings.validate or len(informed.withheld) >= _FEWEST_WITHHELD:
        return informed
    if 2 * len(informed.withheld) >= len(training.withheld):  # the text is short, whatever they saw
        return informed
    if plan.choices.get("validate"):
        raise W2VError(_SEEN_BEFORE, "Leave out --validate, or train from the start.")
    notes.append(f"{_SEEN_BEFORE} It trains without --validate.")
    return replace(informed, settings=replace(training.settings, validate=False))


def answers_were_seen(training: TrainingInput, notes: list[str]) -> bool | None:
    """For the record, since the ancestors' texts may be gone by the time that the model is scored."""
    if not (training.ancestors and training.settings.hold_out):
        return None
    whole = text_of(Ancestor(training.settings, training.corpus.origin), like=training.corpus)
    verdict = saw_answers(training.ancestors, whole, training.settings) if whole else None
    if verdict:
        notes.append("A model that this run goes on from has seen the held-out items, so there will be no hit rate.")
    return verdict
