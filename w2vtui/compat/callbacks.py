"""The base of a script's training callbacks."""

from typing import Any


class CallbackAny2Vec:
    """Override the moments that matter to you. Each is given the model that is being trained."""

    def on_train_begin(self, model: Any) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """After each epoch."""

    def on_train_end(self, model: Any) -> None:
        """After the last epoch."""
