"""What releases 0.1.0 (format 1) and 0.2.0 (format 2) stored and answered, and how to compare with it."""

import json
import tarfile
from pathlib import Path

import pytest


def archive_path(format):
    return Path(__file__).parents[1] / "data" / f"format-{format}.tar.xz"


def as_recorded(format):
    """With the paths of the folder that it was made in."""
    with tarfile.open(archive_path(format)) as archive:
        return json.load(archive.extractfile("./recorded.json"))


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
