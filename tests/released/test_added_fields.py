from pathlib import Path

import pytest

from w2vtui.storage.container import read_container, version_of


@pytest.mark.parametrize("format", [1, 2])
def test_a_model_of_a_release_keeps_fields_and_its_format(format, request, cli):
    request.getfixturevalue(f"format_{format}")
    kept = 0
    for path in sorted(Path().glob("*.w2v"))[:3]:
        before, version = read_container(path), version_of(path)
        if cli("documents", path, "--remember", "--fields-from={kept}").status == 0:
            kept += 1
            assert "kept" in cli("documents", path, "--json").json[0]["fields"]
        assert version_of(path) == version < 3
        after = read_container(path)
        assert all(after[name].tobytes() == array.tobytes() for name, array in before.items())
    assert kept
