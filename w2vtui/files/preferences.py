"""What the app remembers between starts."""

import json
import threading
from contextlib import suppress
from typing import Any

from w2vtui.errors import W2VError
from w2vtui.files.atomic import atomic_write
from w2vtui.files.folders import config_folder

_changing = threading.RLock()


def _stored() -> dict[str, Any]:
    try:
        return dict(json.loads((config_folder() / "app.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def recall(name: str) -> str:
    return str(_stored().get(name) or "")


def recall_list(name: str) -> list[str]:
    values = _stored().get(name)
    return [str(value) for value in values] if isinstance(values, list) else []


def remember(name: str, value: str | list[str]) -> None:
    """Forgetting a preference is not worth an error, so a folder that cannot be written is passed over."""
    with _changing, suppress(OSError, W2VError):
        config_folder().mkdir(parents=True, exist_ok=True)
        with atomic_write(config_folder() / "app.json") as file:
            file.write(json.dumps({**_stored(), name: value}, indent=1).encode())


def remember_latest(name: str, value: str, most: int) -> None:
    with _changing:
        remember(name, list(dict.fromkeys([value, *recall_list(name)]))[:most])
