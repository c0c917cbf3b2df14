"""The files that the app's state was made from, which no save may overwrite."""

from collections.abc import Iterable, Sequence

from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import partial_path
from w2vtui.tui.state.app_state import AppState


def with_questions(inputs: Inputs, tasks: Iterable[object]) -> Inputs:
    """A task that is not read from a file has no path."""
    for task in tasks:
        inputs = inputs.with_file(getattr(task, "path", None), "a set of questions")
    return inputs


def inputs_of(state: AppState, saving_model: bool = False) -> Inputs:
    """A model may replace a whole model, but not the files that a run is still to write."""
    with_model = Inputs.with_parent if saving_model else Inputs.with_model
    runs, inputs = state.runs, with_questions(Inputs(), state.runs.sets)
    if embedding := state.opened.embedding:
        inputs = with_model(inputs, embedding.model, state.opened.path)
    if not ((run := runs.run) and runs.monitor):
        return inputs
    plan, inputs = run.plan, with_questions(inputs, runs.monitor.sets)
    assert isinstance(plan.sources, Sequence) and plan.output
    inputs = inputs.with_training(plan.sources, run.training.settings.as_dict() if run.training else {**plan.choices})
    if plan.parent:
        inputs = with_model(inputs, plan.parent, plan.parent_path)
    if runs.monitor.embedding:
        inputs = with_model(inputs, runs.monitor.embedding.model, run.saved_to)
    if runs.is_training or not saving_model:
        for path in (plan.output, partial_path(plan.output)):
            inputs = inputs.with_file(path, "the run's own file")
    return inputs
