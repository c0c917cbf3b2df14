"""What release 0.1.0 stored and answered, and how to compare with it."""

import json
import tarfile
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).parents[1] / "data" / "format-1.tar.xz"
ROOT = "/format-1"

with tarfile.open(ARCHIVE) as archive:
    RECORDED = json.load(archive.extractfile("./recorded.json"))


def assert_holds(found, expected, place):
    """The same values, though objects may have gained keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in found, f"{place} has lost {key}"
            assert_holds(found[key], value, f"{place} / {key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for at, (item, value) in enumerate(zip(found, expected, strict=True)):
            assert_holds(item, value, f"{place} / {at}")
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if isinstance(expected, float) else expected), place


def shape(value):
    """Keys and types, without the values."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return [shape(item) for item in value[:1]] if isinstance(value, list) else type(value).__name__
