import os
import signal
import stat
import subprocess
import sys

import pytest
from support import wait_until

from bipol_metric.system.outputs import whole_file, whole_folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and signals")

# Stops with the output half written, when the copy of standard input exists too.
STALLING_COMMAND = """
import os, pathlib, sys, time
from bipol_metric.cli.main import main
os.fsync = lambda _: (pathlib.Path("ready").touch(), time.sleep(300))
sys.exit(main(sys.argv[1:]))
"""


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("wanted", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_and_is_private_meanwhile(tmp_path, wanted):
    path = tmp_path / "rows.jsonl"
    path.touch()
    path.chmod(wanted)
    with whole_file(path) as unfinished:
        unfinished.write_text("new")
        assert mode(unfinished) == 0o600
    assert (mode(path), path.read_text()) == (wanted, "new")


def test_a_new_file_follows_the_umask(tmp_path):
    (tmp_path / "plain").touch()
    with whole_file(tmp_path / "whole") as unfinished:
        unfinished.write_text("new")
    assert mode(tmp_path / "whole") == mode(tmp_path / "plain")


def test_a_replaced_folder_keeps_its_permissions(tmp_path):
    (tmp_path / "out").mkdir(0o700)
    with whole_folder(tmp_path / "out") as unfinished:
        (unfinished / "a").touch()
    assert mode(tmp_path / "out") == 0o700


@pytest.mark.parametrize("command", [("score", "--rows"), ("filter", "--out")])
def test_termination_leaves_no_text_behind(tmp_path, command):
    arguments = [command[0], "-", "--flag-column", "flag", command[1], "out.jsonl"]
    with subprocess.Popen(
        [sys.executable, "-c", STALLING_COMMAND, *arguments],
        stdin=subprocess.PIPE,
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(tmp_path)},
    ) as process:
        process.stdin.write(b"text,flag\nsecret,0\n")
        process.stdin.close()
        wait_until(lambda: (tmp_path / "ready").exists() or process.poll() is not None)
        held = [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]
        process.terminate()
    assert len(held) == 2 and process.returncode == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["ready"]
