"""Where output goes, and who can read it."""

import os
import stat
import subprocess
import sys

import pytest

from tachy_models import ModelError, ModelFolder, write_folder


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def shell(clean, command, folder):
    """`clean` in the command stands for `tachy clean`."""
    script = f'clean() {{ "{sys.executable}" -m tachy clean -q --config "{clean.config}" "$@"; }}; {command}'
    return subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, text=True, timeout=120)


def test_a_read_only_file_is_refused_and_the_others_are_cleaned(clean, write):
    locked = write("in/a.txt", "ko")
    locked.chmod(0o444)
    other = write("in/b.txt", "ko")
    done = clean("in", "--in-place")
    assert (done.returncode, locked.read_text(), other.read_text("utf-8")) == (1, "ko", "không")
    assert "read-only" in done.err


def test_owner_and_mode_are_kept(clean, write):
    path = write("a.txt", "ko")
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o751)
    before = path.stat()
    assert clean(path, "--in-place").returncode == 0
    assert (path.stat().st_uid, path.stat().st_gid, mode_of(path)) == (before.st_uid, before.st_gid, 0o751)


def test_outputs_are_no_more_readable_than_their_inputs(clean, write, tmp_path):
    write("in/private/a.txt", "ko").chmod(0o400)
    write("in/b.txt", "ko").chmod(0o644)
    (tmp_path / "in/private").chmod(0o700)
    write("out/b.txt", "old").chmod(0o640)
    write("report.csv", "old").chmod(0o644)
    assert clean("in", "-o", "out", "--report", "report.csv").returncode == 0
    modes = [mode_of(tmp_path / name) for name in ("out/private", "out/private/a.txt", "out/b.txt", "report.csv")]
    assert modes == [0o700, 0o600, 0o640, 0o600]


@pytest.mark.parametrize(
    "command",
    [
        "clean in/a.txt -o in/a.txt",
        "clean in/a.txt -o in",
        "clean in -o in/",
        "ln -s in/a.txt link.txt; clean in/a.txt -o link.txt",
        "clean -o in/a.txt < in/a.txt",
        "clean in/a.txt >> in/a.txt",
        "clean --check --report in/a.txt < in/a.txt",
        "clean in/a.txt --check --report setup/tachy.toml",
        "clean in/a.txt -o setup/toy.py",
        "clean in/a.txt --check --report new/",
    ],
)
def test_no_input_is_replaced_without_in_place(clean, write, tmp_path, command):
    inputs = [write("in/a.txt", "ko"), clean.config, tmp_path / "setup/toy.py"]
    before = [path.read_bytes() for path in inputs]
    assert shell(clean, command, tmp_path).returncode == 2
    assert [path.read_bytes() for path in inputs] == before


@pytest.mark.parametrize("redirection", ["-o /dev/stdout >> log", "-o /dev/fd/3 3>> log"])
def test_a_log_is_appended_to(clean, write, tmp_path, redirection):
    write("a.txt", "ko\n")
    log = write("log", "earlier\n")
    assert shell(clean, f"clean a.txt {redirection}", tmp_path).returncode == 0
    assert log.read_text("utf-8") == "earlier\nkhông\n"


def test_a_last_slash_makes_a_folder(clean, write):
    done = clean(write("a.txt", "ko"), "-o", "new/")
    assert (done.cwd / "new/a.txt").read_text("utf-8") == "không"


@pytest.mark.parametrize("option", ["", "--diff"])
def test_a_full_standard_output_is_one_plain_error(clean, write, tmp_path, option):
    write("a.txt", "ko\n")
    done = shell(clean, f"clean a.txt {option} > /dev/full", tmp_path)
    assert (done.returncode, done.stderr) == (1, "Error: cannot write standard output: No space left on device\n")


def test_a_new_model_removes_only_the_old_models_files(write, tmp_path):
    write_folder(tmp_path, "toy", {"a.json": {}, "old.json": {}, "edited.json": {}})
    write("notes.txt", "mine")
    write("edited.json", "mine")
    write_folder(tmp_path, "toy", {"a.json": {"new": 1}})
    assert {path.name for path in tmp_path.iterdir()} == {"a.json", "edited.json", "manifest.json", "notes.txt"}


@pytest.mark.parametrize("name", ["a.json", "manifest.json"])
def test_a_model_replaces_nobody_elses_file_and_is_not_lost(write, tmp_path, name):
    mine = write(name, "mine")
    with pytest.raises(ModelError, match="the new one is in"):
        write_folder(tmp_path, "toy", {"a.json": {"new": 1}})
    assert mine.read_text() == "mine"
    assert ModelFolder("toy", next(tmp_path.glob("new-model-*"))).json("a.json") == {"new": 1}
