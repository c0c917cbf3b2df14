"""What the recorders share. It runs against a release's own code."""

import io
import json
import shlex
import shutil
import tarfile
from contextlib import redirect_stdout, suppress

from w2vtui.cli.main import main


def printed(line, status=0):
    with redirect_stdout(output := io.StringIO()), suppress(SystemExit):
        assert main(shlex.split(line)) == status, line
    return output.getvalue()


def answers(lines):
    return {line: json.loads(printed(f"{line} --json")) for line in lines}


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def pack(root, recorded, archive_path):
    (root / "recorded.json").write_text(json.dumps(recorded))
    with tarfile.open(archive_path, "w:xz") as archive:
        archive.add(root, ".", filter=anonymous)
    shutil.rmtree(root)
